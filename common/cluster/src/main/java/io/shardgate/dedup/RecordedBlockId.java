package io.shardgate.dedup;

/**
 * A block ID together with its place in a dedup window.
 *
 * @param number its position among all the IDs that the window has ever had, from 0
 * @param time when it was recorded, in microseconds
 */
public record RecordedBlockId(long number, long time, BlockId id) {}
