package io.shardgate.gateway.api;

import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as the REST API shows it.
 *
 * @param localTable where a Distributed table's rows go, and null for any other
 * @param createStatement null where ClickHouse has the definition
 * @param refusal why the gateway refuses inserts into a table that ClickHouse has defined, or null
 */
public record TableReport(
        String database,
        String table,
        String engine,
        @Nullable TableName localTable,
        List<ColumnReport> columns,
        @Nullable String createStatement,
        @Nullable String refusal) {

    /** A column and the name of its type. */
    public record ColumnReport(String name, String type) {}

    /** Describes a table of Shardgate's own. */
    public static TableReport of(Table table) {
        return new TableReport(
                table.name().database(),
                table.name().table(),
                table.definition().storage().engine(),
                table instanceof DistributedTable distributed ? distributed.localTable() : null,
                table.columns().fields().stream()
                        .map(field ->
                                new ColumnReport(field.name(), field.type().toString()))
                        .toList(),
                table.definition().createStatement(),
                null);
    }
}
