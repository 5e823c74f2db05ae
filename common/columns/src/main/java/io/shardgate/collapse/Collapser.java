package io.shardgate.collapse;

import io.shardgate.block.Block;
import org.jspecify.annotations.Nullable;

/** Applies a {@link CollapseRule} to a sorted stream of blocks, in which the rows of one key may span several blocks. */
public interface Collapser {
    /**
     * Takes the next rows, and returns those that no later row can change.
     *
     * @param sorted rows in key order, with the older first among equal keys
     */
    Block add(Block sorted);

    /** Returns the rows that were held back, or null if there are none. Call it after the last block. */
    @Nullable
    Block flush();
}
