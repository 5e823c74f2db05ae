package io.shardgate.mutation;

import static java.util.stream.Collectors.toSet;

import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.engine.TableEngine.Family;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Says what a table's keys and engine make of its columns, and so which of them a mutation may change. */
final class KeyColumns {
    private final LocalTable table;
    private final List<CompiledExpression> elements;

    KeyColumns(LocalTable table) {
        this.table = table;
        StorageDefinition storage = table.definition().storage();
        elements = Stream.concat(storage.partitionBy().stream(), table.engine().sortKey(storage).stream())
                .map(table.columns()::compile)
                .toList();
    }

    /** Whether the column places a row, or is the sign or the version by which merges choose among rows. */
    boolean isKey(String column) {
        return elements.stream().anyMatch(element -> element.inputs().contains(column))
                || (engineChoosesRows() && table.engine().columns().indexOf(column) == 0);
    }

    /** Whether merges keep some of the rows that have the same key, and drop the others. */
    boolean engineChoosesRows() {
        Family family = table.engine().family();
        return family == Family.REPLACING || family == Family.COLLAPSING || family == Family.VERSIONED_COLLAPSING;
    }

    /** Whether merges compute a new row from the rows that have the same key. */
    boolean engineCombinesRows() {
        Family family = table.engine().family();
        return family == Family.SUMMING || family == Family.AGGREGATING;
    }

    /** Returns the IDs of the columns that are equal in all rows which a merge would collapse together. */
    Set<Integer> sameInMergedRows() {
        return table.columns().fields().stream()
                .filter(field -> elements.stream()
                        .anyMatch(element ->
                                element.isColumn() && element.inputs().contains(field.name())))
                .map(Field::id)
                .collect(toSet());
    }
}
