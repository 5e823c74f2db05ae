package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How a table engine collapses rows that have the same sort key. Inserts, merges and {@code FINAL} all apply it. */
public interface CollapseRule {
    CollapseRule NONE = (fields, keys) -> new Collapser() {
        @Override
        public Block add(Block sorted) {
            return sorted;
        }

        @Override
        public @Nullable Block flush() {
            return null;
        }
    };

    /**
     * Starts to collapse one stream of rows.
     *
     * @param keys computes the sort keys of any of those rows
     */
    Collapser open(List<Field> fields, Function<Block, SortKeys> keys);

    /** Collapses rows that are all in one block. They are in key order, with the older first among equal keys. */
    default Block collapse(Block sorted, Function<Block, SortKeys> keys) {
        Collapser collapser = open(sorted.fields(), keys);
        Block most = collapser.add(sorted);
        Block last = collapser.flush();
        return last == null ? most : Block.concat(List.of(most, last));
    }

    /**
     * Drops the collapsed rows that only mark a deletion. {@code FINAL} hides them, but a merge must keep them, since
     * the rows that they cancel may be in another part.
     */
    default Block withoutDeleteMarkers(Block collapsed) {
        return collapsed;
    }

    /** Whether the rule needs this column beside the sort key. {@code FINAL} reads no other unless the query does. */
    default boolean reads(String column) {
        return true;
    }

    /** Whether the last row of a key decides its value, so that the same rows in another order are another insert. */
    default boolean lastRowWins() {
        return false;
    }
}
