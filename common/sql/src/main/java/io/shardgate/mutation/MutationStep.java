package io.shardgate.mutation;

import io.shardgate.block.Block;
import io.shardgate.sql.ast.PartitionSelector;
import io.shardgate.type.Field;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;

/**
 * One compiled command of a mutation.
 *
 * @param filter selects the rows that it may change. A part without such a row is left as it is.
 * @param appliesTo is given those of the table's columns that a part stores, and says whether the command concerns it
 * @param values the expressions that it computes besides its filter
 * @param isOrderedWithMerges whether the result would depend on which of the engine's merges have run before it
 */
record MutationStep(
        PartitionSelector partition,
        RowFilter filter,
        Predicate<List<Field>> appliesTo,
        List<RowExpression> values,
        boolean isOrderedWithMerges,
        Change change) {
    /** Changes or removes the selected rows of a block. */
    @FunctionalInterface
    interface Change {
        Block apply(Block rows, BitSet selected, String partition);
    }

    boolean covers(String partitionId) {
        return !(partition instanceof PartitionSelector.ById only) || only.id().equals(partitionId);
    }

    Block apply(Block rows, String partitionId) {
        BitSet selected = filter.select(rows, partitionId);
        return selected.isEmpty() ? rows : change.apply(rows, selected, partitionId);
    }
}
