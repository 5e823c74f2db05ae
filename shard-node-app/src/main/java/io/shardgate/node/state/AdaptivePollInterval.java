package io.shardgate.node.state;

import java.time.Duration;

/**
 * How long one job rests between its looks at the state. Looks are no small part of a quiet node's work, so they are
 * frequent only while the log grows quickly.
 */
public final class AdaptivePollInterval {
    private static final int FEW_ENTRIES = 2;
    private static final int BUSY_SPEEDUP = 5;

    private final ReplicatedStateMachine stateMachine;
    private final Duration usual;
    private long positionAtLastPoll;

    public AdaptivePollInterval(ReplicatedStateMachine stateMachine, Duration usual) {
        this.stateMachine = stateMachine;
        this.usual = usual;
    }

    public Duration next() {
        long before = positionAtLastPoll;
        positionAtLastPoll = stateMachine.read(StoreState::position);
        return positionAtLastPoll - before > FEW_ENTRIES ? usual.dividedBy(BUSY_SPEEDUP) : usual;
    }
}
