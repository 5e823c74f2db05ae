package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies a {@link CollapseRule} to sorted rows that come block by block. */
public final class StreamingCollapser {
    private final CollapseRule collapseRule;
    private final Function<Block, SortKeys> keys;

    /** The last row so far, which the next rows may still be combined with. */
    private Block carried;

    public StreamingCollapser(CollapseRule collapseRule, List<Field> fields, Function<Block, SortKeys> keys) {
        this.collapseRule = collapseRule;
        this.keys = keys;
        carried = Block.empty(fields);
    }

    /** Takes the next rows, and returns those that no later row can change. */
    public Block add(Block sorted) {
        if (collapseRule == CollapseRule.NONE || sorted.rows() == 0) {
            return sorted;
        }
        Block rows = Block.concat(List.of(carried, sorted));
        Block combined = collapseRule.combine(rows, () -> keys.apply(rows));
        carried = combined.slice(combined.rows() - 1, combined.rows());
        return collapseRule.prune(combined.slice(0, combined.rows() - 1));
    }

    /** The row that was held back, or null once there is none. */
    public @Nullable Block flush() {
        Block last = carried;
        carried = Block.empty(last.fields());
        return last.rows() == 0 ? null : collapseRule.prune(last);
    }
}
