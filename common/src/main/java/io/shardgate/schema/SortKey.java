package io.shardgate.schema;

import io.shardgate.data.Block;
import io.shardgate.data.Column;
import io.shardgate.function.Circumstances;
import io.shardgate.function.Formula;
import io.shardgate.rows.Dictionary;
import io.shardgate.rows.JoinedRows;
import io.shardgate.rows.Keys;
import io.shardgate.rows.RowOrder;
import java.time.Instant;
import java.util.List;

/** A table's ORDER BY. */
public final class SortKey {
    private final List<Formula> elements;

    SortKey(List<Formula> elements) {
        this.elements = elements;
    }

    /** The rows in the key's order; those with equal keys stay as they were. */
    public Block sort(Block block) {
        if (elements.isEmpty() || block.rows() < 2) {
            return block;
        }
        RowOrder order = new RowOrder(block.rows());
        for (int i = elements.size() - 1; i >= 0; i--) {
            order.sortBy(evaluate(elements.get(i), block), elements.get(i).type());
        }
        return order.apply(block);
    }

    /** The row numbers in the order that {@link #sort} would give. */
    public int[] orderOf(JoinedRows rows) {
        RowOrder order = new RowOrder(rows.rows());
        for (int i = elements.size() - 1; i >= 0; i--) {
            Formula element = elements.get(i);
            Dictionary strings = element.isColumn()
                    ? rows.dictionary(
                            rows.positionOf(element.inputs().iterator().next()))
                    : null;
            if (strings != null) {
                order.sortBy(strings);
            } else {
                order.sortBy(evaluate(element, rows.select(element.inputs())), element.type());
            }
        }
        return order.rows();
    }

    /** Throws what {@link #sort} would throw, such as a division by zero. */
    public void check(Block block) {
        for (Formula element : elements) {
            if (!element.isColumn()) {
                evaluate(element, block);
            }
        }
    }

    public Keys of(Block block) {
        return new Keys(
                elements.stream().map(element -> evaluate(element, block)).toList(),
                elements.stream().map(Formula::type).toList());
    }

    /** A key uses neither clock nor chance, so any circumstances do. */
    static Column evaluate(Formula element, Block block) {
        return element.evaluate(block, Circumstances.random(Instant.EPOCH, block.rows()));
    }
}
