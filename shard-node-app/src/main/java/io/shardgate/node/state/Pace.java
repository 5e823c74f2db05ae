package io.shardgate.node.state;

import java.time.Duration;

/**
 * How long one job rests between its looks at the state. Looks are no small part of a quiet node's work, so they are
 * frequent only while the log grows quickly.
 */
public final class Pace {
    private static final int FEW_ENTRIES = 2;
    private static final int HASTE = 5;

    private final Ledger ledger;
    private final Duration usual;
    private long positionAtLastLook;

    public Pace(Ledger ledger, Duration usual) {
        this.ledger = ledger;
        this.usual = usual;
    }

    public Duration next() {
        long before = positionAtLastLook;
        positionAtLastLook = ledger.read(State::position);
        return positionAtLastLook - before > FEW_ENTRIES ? usual.dividedBy(HASTE) : usual;
    }
}
