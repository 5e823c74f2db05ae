package io.shardgate.schema.alter;

import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.column.TypeCheck;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Finds, begins and ends the {@link TypeCheck}s of a schema. */
public final class TypeChecks {
    private TypeChecks() {}

    /** Whether an ALTER of the table must be checked against its rows. */
    public static boolean isNeeded(Table before, Table after) {
        return before instanceof LocalTable
                && RetypedColumn.between(before, after).stream().anyMatch(column -> mayFail(column, after));
    }

    /** The check that an ALTER of the table needs. */
    public static TypeCheck of(Table before, Table after, UUID owner, long since) {
        SortedMap<Integer, String> types = new TreeMap<>();
        SortedMap<Integer, String> forNulls = new TreeMap<>();
        for (RetypedColumn column : RetypedColumn.between(before, after)) {
            if (mayFail(column, after)) {
                types.put(column.after().id(), column.after().type().toString());
                column.replacementOfNulls(after)
                        .ifPresent(value -> forNulls.put(column.after().id(), SqlPrinter.print(value)));
            }
        }
        return new TypeCheck(owner, since, types, forNulls);
    }

    private static boolean mayFail(RetypedColumn column, Table after) {
        return column.needsCheck() || column.replacementOfNulls(after).isPresent();
    }

    /** Returns the next version of the schema, in which the table has this check, or none. */
    public static Schema with(Schema schema, Table table, @Nullable TypeCheck check) {
        Map<TableName, Table> tables = new HashMap<>(schema.tables());
        TableDefinition definition = table.definition();
        tables.put(
                table.name(),
                Table.of(definition.withHistory(definition.history().withCheck(check))));
        return schema.nextVersion().withTables(tables);
    }
}
