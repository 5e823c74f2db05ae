package io.shardgate.simulation;

import static io.shardgate.simulation.SimulatedTables.ARCHIVE;
import static io.shardgate.simulation.SimulatedTables.DISTRIBUTED;
import static io.shardgate.simulation.SimulatedTables.LOCAL;

import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.simulation.model.History;
import io.shardgate.sql.ast.TableName;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.type.Field;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * Adds and drops the column {@code tag}, and renames and retypes the amount. It makes one change in one table after
 * another, as a migration does, and repeats a statement until the schema shows that it is done.
 */
final class ColumnChanger {
    enum Kind {
        ADD_COLUMN,
        DROP_COLUMN,
        RENAME_COLUMN,
        MODIFY_COLUMN
    }

    /** Every amount fits each of these. */
    private static final List<String> TYPES = List.of("UInt32", "Int64", "UInt64", "String");

    private final FaultInjector faults;
    private final Operator operator;
    private final SqlClient client;
    private final History history;
    private final List<Kind> kinds;
    private Migration current;
    private boolean hasBegun;

    /** @param order the tables in the order in which they are changed */
    private record Migration(Kind kind, String alteration, List<TableName> order, Predicate<Table> isDone) {}

    ColumnChanger(FaultInjector faults, Operator operator, SqlClient client, History history) {
        this.faults = faults;
        this.operator = operator;
        this.client = client;
        this.history = history;
        kinds = Arrays.stream(Kind.values()).filter(kind -> faults.chance(0.6)).toList();
    }

    boolean hasBegun() {
        return hasBegun;
    }

    void step() {
        if (current == null && operator.schema().isFormat2() && !kinds.isEmpty() && faults.chance(0.25)) {
            hasBegun = true;
            current = plan(faults.oneOf(kinds), operator.schema().table(LOCAL));
        }
        finish();
    }

    /** Goes on with the migration until a statement fails. Returns whether it is complete. */
    boolean finish() {
        while (current != null) {
            Schema schema = operator.schema();
            TableName next = current.order().stream()
                    .filter(name -> !schema.tables().containsKey(name)
                            || !current.isDone().test(schema.table(name)))
                    .findFirst()
                    .orElse(null);
            if (next == null) {
                if (current.kind() == Kind.ADD_COLUMN) {
                    history.endAddingTag(schema.version());
                }
                current = null;
            } else if (!client.run(
                            current.kind().name(),
                            "ALTER TABLE " + next.table() + " ON CLUSTER my_cluster " + current.alteration())
                    .isSuccess()) {
                operator.settledSchema();
                return false;
            }
        }
        return true;
    }

    private Migration plan(Kind kind, Table table) {
        Field amount = SimulatedTables.amountOf(table);
        List<TableName> localFirst = List.of(LOCAL, ARCHIVE, DISTRIBUTED);
        List<TableName> distributedFirst = List.of(DISTRIBUTED, LOCAL, ARCHIVE);
        List<TableName> either = faults.chance(0.5) ? localFirst : distributedFirst;
        if (kind == Kind.RENAME_COLUMN) {
            String name = amount.name().equals("amount") ? "total" : "amount";
            return new Migration(
                    kind, "RENAME COLUMN " + amount.name() + " TO " + name, either, each -> has(each, name));
        }
        if (kind == Kind.MODIFY_COLUMN) {
            String type = faults.oneOf(TYPES);
            return new Migration(
                    kind,
                    "MODIFY COLUMN " + amount.name() + " " + type,
                    either,
                    each -> SimulatedTables.amountOf(each).type().toString().equals(type));
        }
        if (has(table, "tag")) {
            history.beginDroppingTag(faults.now());
            return new Migration(Kind.DROP_COLUMN, "DROP COLUMN tag", either, each -> !has(each, "tag"));
        }
        history.beginAddingTag(faults.now());
        return new Migration(Kind.ADD_COLUMN, "ADD COLUMN tag UInt64 AFTER id", either, each -> has(each, "tag"));
    }

    private static boolean has(Table table, String column) {
        return table.columns().positionOf(column) >= 0;
    }
}
