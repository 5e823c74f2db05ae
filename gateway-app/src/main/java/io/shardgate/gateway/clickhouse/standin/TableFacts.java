package io.shardgate.gateway.clickhouse.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.gateway.clickhouse.catalog.ServerColumn;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.TableHistory;
import io.shardgate.schema.column.ColumnHandover;
import io.shardgate.schema.column.ColumnIds;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Everything from which one stand-in is made. Equal facts give equal stand-ins, so those need not be made again.
 *
 * @param createdAt the schema version at which the name appeared
 * @param settings those of the table's settings that the gateway acts on
 */
record TableFacts(
        TableName name,
        long createdAt,
        ServerTable.Declaration declaration,
        Map<String, String> settings,
        ZoneId zone) {

    /** @param role tells the two stand-ins of a table that is not Distributed apart */
    TableDefinition definition(
            String role,
            List<ColumnDefinition> columns,
            List<TableElement> constraints,
            List<Expression> arguments,
            List<Expression> partitionBy) {
        return new TableDefinition(
                UUID.nameUUIDFromBytes((role + " " + createdAt + " " + SqlPrinter.print(name)).getBytes(UTF_8)),
                name,
                columns,
                constraints,
                new StorageDefinition(
                        declaration.engine(), arguments, partitionBy, null, Set.of(), null, null, List.of(), settings),
                "",
                new TableHistory(createdAt, ColumnIds.assign(columns, Map.of()), Map.of(), List.of(), Map.of()),
                null);
    }

    /** The stored columns that the gateway can read, without their expressions. A table must have one. */
    List<ColumnDefinition> plainColumns() {
        List<ColumnDefinition> columns = new ArrayList<>();
        for (ServerColumn column : declaration.columns()) {
            if (column.kind() != ColumnDefinition.Kind.ALIAS) {
                column.dataType(zone)
                        .ifPresent(type -> columns.add(ColumnDefinition.of(new Field(column.name(), type))));
            }
        }
        return columns.isEmpty() ? List.of(ColumnDefinition.of(new Field("_", SimpleType.UINT8))) : columns;
    }

    TableColumns compile(List<ColumnDefinition> columns) {
        return new TableColumns(columns, ColumnIds.assign(columns, Map.of()), ColumnHandover.EVERYTHING, zone);
    }
}
