package io.shardgate.function.eval;

import io.shardgate.column.Column;
import io.shardgate.function.kernel.RowErrors;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows for which a node is evaluated: all rows of a block, or those that reach one branch of a condition. In the
 * body of a lambda, the rows are elements of arrays.
 */
public final class RowSelection {
    /** A single row without columns, on which constants are evaluated. */
    static final RowSelection ONE = new RowSelection(List.of(), 1, EvaluationContext.random(Instant.EPOCH, 1));

    /** @param owners for each element, the index in {@code outer} of the row whose array it is in */
    @SuppressWarnings("ArrayRecordComponent")
    private record Enclosing(RowSelection outer, int[] owners, LambdaBudget budget) {}

    private final List<Column> columns;
    private final int size;
    private final EvaluationContext context;
    private final int @Nullable [] selection;
    private final @Nullable Enclosing enclosing;

    public RowSelection(List<Column> columns, int size, EvaluationContext context) {
        this(columns, size, context, null, null);
    }

    private RowSelection(
            List<Column> columns,
            int size,
            EvaluationContext context,
            int @Nullable [] selection,
            @Nullable Enclosing enclosing) {
        this.columns = columns;
        this.size = size;
        this.context = context;
        this.selection = selection;
        this.enclosing = enclosing;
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
        return RowErrors.withOriginalRows(row -> rows[row], () -> node.evaluate(subset(rows)));
    }

    public BitSet all() {
        BitSet all = new BitSet(size);
        all.set(0, size);
        return all;
    }

    /** Returns the rows of a lambda's body, which are elements of these rows' arrays. */
    RowSelection ofElements(List<Column> parameters, int[] owners, EvaluationContext context, LambdaBudget budget) {
        return new RowSelection(parameters, owners.length, context, null, new Enclosing(this, owners, budget));
    }

    LambdaBudget budgetForLambda() {
        return enclosing == null ? new LambdaBudget(/* foldsConstant= */ this == ONE) : enclosing.budget();
    }

    /** Counts values that were searched for these rows against the budget of the lambda that they are in, if any. */
    public void account(int values) {
        if (enclosing != null) {
            enclosing.budget().spend(values);
        }
    }

    void account(Column computed) {
        if (enclosing != null) {
            enclosing.budget().spend(computed);
        }
    }

    /** Evaluates a node from outside the lambda, once for each outer row that has an element in this selection. */
    SharedColumn captured(ExpressionNode node) {
        Enclosing lambda = Objects.requireNonNull(enclosing);
        IntArrayList owners = new IntArrayList();
        IntArrayList firstElements = new IntArrayList();
        int[] indexes = new int[size];
        for (int row = 0; row < size; row++) {
            int owner = lambda.owners()[rowInBlock(row)];
            if (row == 0 || owner != owners.topInt()) {
                owners.add(owner);
                firstElements.add(row);
            }
            indexes[row] = owners.size() - 1;
        }
        SharedColumn values = RowErrors.withOriginalRows(
                firstElements::getInt, () -> node.evaluateShared(lambda.outer().subset(owners.toIntArray())));
        if (values.indexes() == null) {
            account(values.values());
        }
        Arrays.setAll(indexes, row -> values.indexOf(indexes[row]));
        return new SharedColumn(values.values(), indexes);
    }

    private RowSelection subset(int[] rows) {
        return rows.length == size
                ? this
                : new RowSelection(
                        columns,
                        rows.length,
                        context,
                        Arrays.stream(rows).map(this::rowInBlock).toArray(),
                        enclosing);
    }
}
