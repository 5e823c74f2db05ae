package io.shardgate.insert;

import io.shardgate.block.InputBlock;
import org.jspecify.annotations.Nullable;

/** An insert's rows as they arrive, before they are joined into blocks. */
interface ChunkSource {
    /** The next rows, or null after the last. */
    @Nullable
    InputBlock next();
}
