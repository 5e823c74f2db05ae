package io.shardgate.block;

/** The rows {@code [from, to)} of a block. */
public record BlockRange(Block block, int from, int to) {
    public int rows() {
        return to - from;
    }
}
