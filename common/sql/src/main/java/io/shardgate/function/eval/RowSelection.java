package io.shardgate.function.eval;

import io.shardgate.column.Column;
import io.shardgate.function.kernel.RowErrors;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows for which a node is evaluated: all rows of a block, or those that reach one branch of a condition. */
public final class RowSelection {
    /** A single row without columns, on which constants are evaluated. */
    static final RowSelection ONE = new RowSelection(List.of(), 1, EvaluationContext.random(Instant.EPOCH, 1));

    private final List<Column> columns;
    private final int size;
    private final EvaluationContext context;
    private final int @Nullable [] selection;

    public RowSelection(List<Column> columns, int size, EvaluationContext context) {
        this(columns, size, context, null);
    }

    private RowSelection(List<Column> columns, int size, EvaluationContext context, int @Nullable [] selection) {
        this.columns = columns;
        this.size = size;
        this.context = context;
        this.selection = selection;
    }

    public int size() {
        return size;
    }

    public EvaluationContext context() {
        return context;
    }

    public Column column(int index) {
        return selection == null ? columns.get(index) : columns.get(index).gather(selection, 0, size);
    }

    /** Translates an index in this selection to the index of the same row in the block. */
    public int rowInBlock(int row) {
        return selection == null ? row : selection[row];
    }

    /**
     * Evaluates the node on the chosen rows, in their order. The node never sees the others, so it cannot fail on them.
     */
    public Column evaluate(ExpressionNode node, BitSet chosen) {
        if (chosen.cardinality() == size) {
            return node.evaluate(this);
        }
        int[] rows = chosen.stream().toArray();
        RowSelection fewer = new RowSelection(
                columns,
                rows.length,
                context,
                Arrays.stream(rows).map(this::rowInBlock).toArray());
        return RowErrors.withOriginalRows(row -> rows[row], () -> node.evaluate(fewer));
    }

    public BitSet all() {
        BitSet all = new BitSet(size);
        all.set(0, size);
        return all;
    }
}
