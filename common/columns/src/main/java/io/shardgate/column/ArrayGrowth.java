package io.shardgate.column;

/** The policy by which a column's arrays grow. */
final class ArrayGrowth {
    private static final int LARGE = 1 << 20;

    private ArrayGrowth() {}

    /** Small arrays double; large ones grow by half, so that a full block wastes less. */
    static int grown(int current, int needed) {
        return Math.max(needed, current + (current < LARGE ? current : current >> 1));
    }
}
