package io.shardgate.query.plan;

import io.shardgate.block.Block;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An iterator over the blocks of a running step. It has no {@code close}, because the {@link QueryExecution} releases
 * whatever it holds.
 */
@FunctionalInterface
public interface BlockCursor {
    /** Returns the next block, which may be empty. Returns null at the end, and on every later call. */
    @Nullable
    Block next();

    static BlockCursor of(Block block) {
        Deque<Block> remaining = new ArrayDeque<>(List.of(block));
        return remaining::poll;
    }

    /** Concatenates cursors lazily: the iterator is advanced only when the previous cursor has ended. */
    static BlockCursor chain(Iterator<BlockCursor> cursors) {
        return new BlockCursor() {
            private BlockCursor current = () -> null;

            @Override
            public @Nullable Block next() {
                Block block = current.next();
                while (block == null && cursors.hasNext()) {
                    current = cursors.next();
                    block = current.next();
                }
                return block;
            }
        };
    }

    default BlockCursor followedBy(BlockCursor other) {
        return chain(List.of(this, other).iterator());
    }

    default BlockCursor map(UnaryOperator<Block> change) {
        return () -> {
            Block block = next();
            return block == null ? null : change.apply(block);
        };
    }
}
