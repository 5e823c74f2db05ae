package io.shardgate.block;

import io.shardgate.type.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream of blocks that have the same fields. The reader pulls one block at a time, and closes the source. */
public interface BlockSource extends AutoCloseable {
    List<Field> fields();

    /** The next block, or null after the last. */
    @Nullable
    Block next();

    @Override
    void close();

    /** Reads all the remaining rows into one block. The caller must know that they fit in memory. */
    default Block readAll() {
        List<Block> blocks = new ArrayList<>();
        for (Block block = next(); block != null; block = next()) {
            blocks.add(block);
        }
        return blocks.isEmpty() ? Block.empty(fields()) : Block.concat(blocks);
    }

    static BlockSource of(Block block) {
        Deque<Block> remaining = new ArrayDeque<>(List.of(block));
        return new BlockSource() {
            @Override
            public List<Field> fields() {
                return block.fields();
            }

            @Override
            public @Nullable Block next() {
                return remaining.poll();
            }

            @Override
            public void close() {
                remaining.clear();
            }
        };
    }
}
