package io.shardgate.schema.alter;

import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.column.TypeCheck;
import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds, begins and ends the {@link TypeCheck}s of a schema. */
public final class TypeChecks {
    private TypeChecks() {}

    /** The new types, by column ID, that an ALTER of the table must check against its rows. */
    public static SortedMap<Integer, String> neededBy(Table before, Table after) {
        SortedMap<Integer, String> types = new TreeMap<>();
        if (before instanceof LocalTable) {
            RetypedColumn.between(before, after).stream()
                    .filter(RetypedColumn::needsCheck)
                    .forEach(column ->
                            types.put(column.after().id(), column.after().type().toString()));
        }
        return types;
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
