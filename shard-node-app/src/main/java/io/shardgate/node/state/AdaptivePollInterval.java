package io.shardgate.node.state;

import java.time.Duration;

/**
 * The interval at which a background job polls the state. Polling is a large share of an idle node's work, so the
 * interval is short only while the log grows quickly.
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
