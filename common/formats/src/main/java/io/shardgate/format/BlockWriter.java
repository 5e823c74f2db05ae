package io.shardgate.format;

import io.shardgate.block.Block;
import java.io.IOException;

/** Encodes the blocks of one query result in an output format. */
public interface BlockWriter {
    void write(Block block) throws IOException;

    /** Writes whatever follows the last block. */
    default void finish() throws IOException {}
}
