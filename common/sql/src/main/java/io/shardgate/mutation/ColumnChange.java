package io.shardgate.mutation;

import io.shardgate.block.Block;
import io.shardgate.block.ColumnInterleaver;
import io.shardgate.column.Column;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives the selected rows new values. The expressions see no other rows, so they cannot fail on one.
 *
 * @param assigned the new values, which are all computed from the old ones
 * @param recomputed the columns that then get their defaults
 */
record ColumnChange(TableColumns table, Map<Field, RowExpression> assigned, Set<String> recomputed, Instant now)
        implements MutationStep.Change {
    @Override
    public Block apply(Block rows, BitSet selected, String partition) {
        int[] chosen = selected.stream().toArray();
        Block changed = changed(chosen.length == rows.rows() ? rows : rows.gather(chosen, 0, chosen.length), partition);
        int[] others = ColumnInterleaver.complement(selected, rows.rows());
        List<Column> columns = new ArrayList<>(rows.columns());
        for (int i = 0; i < table.fields().size(); i++) {
            Field field = table.fields().get(i);
            if (assigned.containsKey(field) || recomputed.contains(field.name())) {
                Column kept = rows.column(i).gather(others, 0, others.length);
                columns.set(i, ColumnInterleaver.interleave(field.type(), selected, changed.column(i), kept));
            }
        }
        return new Block(rows.fields(), columns, rows.rows());
    }

    private Block changed(Block before, String partition) {
        List<Column> columns =
                new ArrayList<>(before.columns().subList(0, table.fields().size()));
        assigned.forEach((field, value) -> columns.set(
                table.positionOf(field.name()),
                RowExpression.converted(value.evaluate(before, partition), value.type(), field.type())));
        Block after = new Block(table.fields(), columns, before.rows());
        if (!recomputed.isEmpty()) {
            after = DefaultValueFiller.addColumns(table, after.withoutColumns(recomputed::contains), now);
        }
        table.nestedArrays().check(after);
        return after;
    }
}
