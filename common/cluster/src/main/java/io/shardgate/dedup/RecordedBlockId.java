package io.shardgate.dedup;

/**
 * A block ID in a window.
 *
 * @param number its place among all the IDs that the window has ever had, from 0
 * @param time when it was recorded, in microseconds
 */
public record RecordedBlockId(long number, long time, BlockId id) {}
