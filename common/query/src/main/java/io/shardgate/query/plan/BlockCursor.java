package io.shardgate.query.plan;

import io.shardgate.block.Block;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The blocks of a running step. Whatever it holds is released by its {@link QueryExecution}. */
@FunctionalInterface
public interface BlockCursor {
    /** The next block, which may be empty, or null from the end on. */
    @Nullable
    Block next();

    static BlockCursor of(Block block) {
        Deque<Block> remaining = new ArrayDeque<>(List.of(block));
        return remaining::poll;
    }

    /** The cursors' blocks in order. Each is taken from the iterator when the one before it has ended. */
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
