package io.shardgate.format;

import io.shardgate.block.Block;
import java.io.IOException;

/** Writes the blocks of one result. */
public interface BlockWriter {
    void write(Block block) throws IOException;

    default void finish() throws IOException {}
}
