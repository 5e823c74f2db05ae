package io.shardgate.schema.engine;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sort.RowSorter;
import io.shardgate.sort.SortKeys;
import java.time.Instant;
import java.util.List;

/** A table's compiled ORDER BY clause, which sorts the rows of a part. */
public final class SortKey {
    private final List<CompiledExpression> elements;

    public SortKey(List<CompiledExpression> elements) {
        this.elements = elements;
    }

    /** Sorts the rows by the key. The sort is stable: rows with equal keys keep their order. */
    public Block sort(Block block) {
        return elements.isEmpty() || block.rows() < 2 ? block : block.gather(orderOf(block), 0, block.rows());
    }

    /** The row numbers in the order that {@link #sort} would give. */
    public int[] orderOf(Block block) {
        RowSorter sorter = new RowSorter(block.rows());
        for (int i = elements.size() - 1; i >= 0; i--) {
            sorter.sortBy(evaluate(elements.get(i), block), elements.get(i).type());
        }
        return sorter.permutation();
    }

    /** Evaluates the key only to raise the errors that {@link #sort} would raise, such as a division by zero. */
    public void check(Block block) {
        for (CompiledExpression element : elements) {
            if (!element.isColumn()) {
                evaluate(element, block);
            }
        }
    }

    public SortKeys keysOf(Block block) {
        return new SortKeys(
                elements.stream().map(element -> evaluate(element, block)).toList(),
                elements.stream().map(CompiledExpression::type).toList());
    }

    /** A key may not use the clock or random numbers, so it does not matter which ones it is given here. */
    static Column evaluate(CompiledExpression element, Block block) {
        return element.evaluate(block, EvaluationContext.random(Instant.EPOCH, block.rows()));
    }
}
