package io.shardgate.insert;

import io.shardgate.block.InputBlock;
import org.jspecify.annotations.Nullable;

/** Supplies an insert's rows, one chunk at a time. */
interface ChunkSource {
    /** The next rows, or null after the last. */
    @Nullable
    InputBlock next();
}
