package io.shardgate.local.client;

import static java.util.stream.Collectors.toSet;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTypes;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlToken;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import tools.jackson.databind.JsonNode;

/**
 * A table of a ClickHouse server behind the gateway. Its definition may have any engine, codec or function, so only its
 * columns and its partition key are read.
 *
 * @param columns the rows of {@code DESCRIBE}
 * @param row its row of {@code system.tables}, with the server's time zone
 */
record ClickHouseTable(TableName name, JsonNode columns, JsonNode row) {

    /** Text without a zone is read in the server's, as the gateway reads it. */
    List<Field> fields() {
        return columns.valueStream()
                .filter(RemoteTable::isInsertable)
                .map(column -> new Field(column.path("name").asString(), typeOf(column)))
                .toList();
    }

    /** The table that has the partition key: a Distributed table's local one, or else this. */
    TableName storage() {
        List<SqlToken> engine = SqlToken.split(row.path("engine_full").asString());
        return engine.size() > 7
                        && engine.get(0).is("Distributed")
                        && engine.get(3).is(",")
                        && engine.get(5).is(",")
                ? new TableName(engine.get(4).unquoted(), engine.get(6).unquoted()).inDatabase(name.database())
                : name;
    }

    /** Compiles a table that has only the partition key and the defaults of its columns, if our functions suffice. */
    Optional<PartitionFinder> partitioning(JsonNode storageRow) {
        String key = storageRow.path("partition_key").asString();
        if (key.isEmpty()) {
            return Optional.empty();
        }
        Set<String> keyWords =
                SqlToken.split(key).stream().map(SqlToken::unquoted).collect(toSet());
        try {
            StringJoiner definitions = new StringJoiner(", ");
            for (JsonNode column : columns) {
                String columnName = column.path("name").asString();
                String fill = column.path("default_type").asString() + " "
                        + column.path("default_expression").asString();
                boolean isInKey = keyWords.contains(columnName);
                if (isInKey || RemoteTable.isInsertable(column)) {
                    definitions.add(SqlPrinter.quoteIdentifier(columnName) + " " + typeOf(column) + " "
                            + (isInKey ? fill : ""));
                }
            }
            Table standIn = SchemaCodec.parse("CREATE TABLE " + SqlPrinter.print(name) + " (" + definitions
                    + ") ENGINE = MergeTree PARTITION BY (" + key + ") ORDER BY tuple()");
            return Optional.of(new PartitionFinder(standIn, (LocalTable) standIn));
        } catch (ShardgateException beyondUs) {
            return Optional.empty();
        }
    }

    private DataType typeOf(JsonNode column) {
        String type = column.path("type").asString();
        return ServerTypes.parse(
                        type, ServerCatalog.zoneNamed(row.path("server_zone").asString()))
                .orElseThrow(() -> ErrorCode.NOT_IMPLEMENTED.exception("Column "
                        + column.path("name").asString() + " of "
                        + name + " has the type " + type + ", which the gateway cannot take. Use shardgate sql, with an"
                        + " INSERT that lists the other columns"));
    }
}
