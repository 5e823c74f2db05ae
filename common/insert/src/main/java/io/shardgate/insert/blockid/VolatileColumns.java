package io.shardgate.insert.blockid;

import io.shardgate.block.InputBlock;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.column.TableColumns;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the columns that a block will get from the clock or from random numbers, without computing any default. */
public final class VolatileColumns {
    private VolatileColumns() {}

    /**
     * The volatile columns of the addressed table and of its local table, including those that are computed from them.
     */
    static Set<String> of(InputBlock input, TableColumns table, TableColumns storage) {
        if (table.defaults().isEmpty()
                && storage.defaults().isEmpty()
                && table.handover().volatileOnShards().isEmpty()) {
            return Set.of();
        }
        Set<String> found = new HashSet<>();
        table.handover().volatileOnShards().stream()
                .filter(name -> isOmitted(input, name))
                .forEach(found::add);
        addTo(found, table, name -> isOmitted(input, name));
        addTo(found, storage, name -> table.positionOf(name) < 0);
        found.removeIf(name -> table.positionOf(name) < 0
                && storage.positionOf(name) < 0
                && !table.handover().volatileOnShards().contains(name));
        return found;
    }

    /** Whether the block needs a default that reads the Kafka record's metadata. */
    public static boolean usesRecord(InputBlock input, TableColumns table) {
        return table.defaults().stream().anyMatch(each -> each.usesRecord() && isOmitted(input, each.name()));
    }

    private static boolean isOmitted(InputBlock input, String column) {
        int index = input.block().indexOf(column);
        return index < 0 || !input.omitted().get(index).isEmpty();
    }

    private static void addTo(Set<String> found, TableColumns columns, Predicate<String> isFilled) {
        for (TableColumns.ColumnDefault each : columns.defaults()) {
            CompiledExpression compiled = each.expression();
            String name = each.name();
            if ((compiled.usesClock() || compiled.usesRandomness() || !Collections.disjoint(compiled.inputs(), found))
                    && isFilled.test(name)) {
                found.add(name);
            }
        }
    }
}
