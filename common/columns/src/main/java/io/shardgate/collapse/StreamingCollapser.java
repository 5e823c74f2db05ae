package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Applies a {@link CollapseRule} to a sorted stream of blocks, in which the rows of one key may span several blocks.
 */
public final class StreamingCollapser {
    private final CollapseRule collapseRule;
    private final Function<Block, SortKeys> keys;

    /** The last row so far. It is held back because the next block may start with the same key. */
    private Block pending;

    public StreamingCollapser(CollapseRule collapseRule, List<Field> fields, Function<Block, SortKeys> keys) {
        this.collapseRule = collapseRule;
        this.keys = keys;
        pending = Block.empty(fields);
    }

    /** Takes the next rows, and returns those that no later row can change. */
    public Block add(Block sorted) {
        if (collapseRule == CollapseRule.NONE || sorted.rows() == 0) {
            return sorted;
        }
        Block rows = Block.concat(List.of(pending, sorted));
        Block combined = collapseRule.combine(rows, () -> keys.apply(rows));
        pending = combined.slice(combined.rows() - 1, combined.rows());
        return collapseRule.prune(combined.slice(0, combined.rows() - 1));
    }

    /** Returns the row that was held back, or null if there is none. Call it after the last block. */
    public @Nullable Block flush() {
        Block last = pending;
        pending = Block.empty(last.fields());
        return last.rows() == 0 ? null : collapseRule.prune(last);
    }
}
