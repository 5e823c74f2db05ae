package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A rule for which collapsing some of a key's rows early does not change the result. A stream can then be collapsed by
 * combining each block with the last rows of the result so far.
 */
abstract class CombiningRule implements CollapseRule {
    /** Combines the rows that have equal keys. */
    abstract Block combine(Block sorted, SortKeys keys);

    /** Drops the rows whose values have cancelled out. No further rows will be combined with these. */
    Block prune(Block combined) {
        return combined;
    }

    /** How many rows at the end of a combined block, which is not empty, the next block may still change. */
    int openRows(Block combined, Function<Block, SortKeys> keys) {
        return 1;
    }

    @Override
    public final Block collapse(Block sorted, Function<Block, SortKeys> keys) {
        return prune(combine(sorted, keys.apply(sorted)));
    }

    @Override
    public final Collapser open(List<Field> fields, Function<Block, SortKeys> keys) {
        return new Collapser() {
            private Block pending = Block.empty(fields);

            @Override
            public Block add(Block sorted) {
                if (sorted.rows() == 0) {
                    return sorted;
                }
                Block rows = Block.concat(List.of(pending, sorted));
                Block combined = combine(rows, keys.apply(rows));
                int settled = combined.rows() == 0 ? 0 : combined.rows() - openRows(combined, keys);
                pending = combined.slice(settled, combined.rows());
                return prune(combined.slice(0, settled));
            }

            @Override
            public @Nullable Block flush() {
                Block last = pending;
                pending = Block.empty(fields);
                return last.rows() == 0 ? null : prune(last);
            }
        };
    }
}
