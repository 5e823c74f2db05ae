package io.shardgate.local.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.shardgate.block.InputBlock;
import io.shardgate.block.RowGrouping;
import io.shardgate.compression.Compression;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.rowbinary.BinaryTypeSupport;
import io.shardgate.format.rowbinary.RowBinaryWriters;
import io.shardgate.insert.Insert;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.Table;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A table as the server has it now.
 *
 * @param fields the columns that an insert can give
 * @param partitioning empty if the partitions cannot be computed here
 */
record RemoteTable(
        ServerConnection connection,
        TableName name,
        List<Field> fields,
        boolean deduplicates,
        Optional<PartitionFinder> partitioning) {
    private static final Duration REPLY_TIMEOUT = Duration.ofMinutes(5);

    static RemoteTable find(ServerConnection connection, String given) {
        int dot = given.indexOf('.');
        TableName name = new TableName(given.substring(0, Math.max(0, dot)), given.substring(dot + 1))
                .inDatabase(connection.database());
        JsonNode columns = select(connection, "DESCRIBE TABLE " + SqlPrinter.print(name));
        JsonNode row = systemRow(connection, name);
        // Only Shardgate's own nodes have this column. In front of ClickHouse, a table without a window takes no
        // insert.
        if (!row.has("deduplication_window")) {
            ClickHouseTable table = new ClickHouseTable(name, columns, row);
            Optional<PartitionFinder> partitioning = table.partitioning(systemRow(connection, table.storage()));
            return new RemoteTable(connection, name, table.fields(), true, partitioning);
        }
        List<Field> fields = new ArrayList<>();
        for (JsonNode column : columns) {
            if (isInsertable(column)) {
                fields.add(new Field(
                        column.path("name").asString(),
                        SqlParser.type(column.path("type").asString())));
            }
        }
        Table table = definitionOf(connection, name);
        Table storage = table;
        if (table instanceof DistributedTable distributed) {
            storage = definitionOf(connection, distributed.localTable());
        } else if (table instanceof ViewWithTarget view) {
            storage = definitionOf(connection, view.target());
        }
        if (!(storage instanceof LocalTable local)) {
            throw ErrorCode.UNKNOWN_TABLE.exception(
                    "Table " + name + " writes to " + storage.name() + ", which is no local table");
        }
        return new RemoteTable(
                connection,
                name,
                fields,
                row.path("deduplication_window").asLong() > 0,
                Optional.of(new PartitionFinder(table, local)));
    }

    /** @param column a row of {@code DESCRIBE} */
    static boolean isInsertable(JsonNode column) {
        return Set.of("", "DEFAULT").contains(column.path("default_type").asString());
    }

    RowGrouping partitionsOf(InputBlock rows) {
        return partitioning.map(finder -> finder.of(rows)).orElseGet(() -> PartitionFinder.asOne(rows));
    }

    /** The most partitions that one insert should touch. */
    int partitionLimit() {
        return Insert.partitionLimit(StatementSettings.DEFAULTS.with(connection.settings()));
    }

    boolean isEmpty() {
        return select(connection, "SELECT 1 FROM " + SqlPrinter.print(name) + " LIMIT 1")
                .isEmpty();
    }

    /** Waits for the shards, unless the settings choose a mode. The statement goes in the body, where it may be long. */
    HttpRequest insert(InputBlock rows, String token) throws IOException {
        String columns = fields.stream()
                .map(field -> SqlPrinter.quoteIdentifier(field.name()))
                .collect(joining(", "));
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (OutputStream plain = Compression.ZSTD.compress(body)) {
            plain.write(("INSERT INTO " + SqlPrinter.print(name) + " (" + columns + ") FORMAT RowBinaryWithDefaults\n")
                    .getBytes(UTF_8));
            RowBinaryWriters.writeWithDefaults(rows, plain);
        }
        Map<String, String> parameters = new HashMap<>(Map.of(InsertSettings.TOKEN.name(), token));
        Settings given = StatementSettings.DEFAULTS.with(connection.settings());
        if (!given.isExplicit(InsertSettings.FOREGROUND)) {
            parameters.put(InsertSettings.FOREGROUND.name(), "1");
        }
        if (!given.isExplicit(InsertSettings.MAX_PARTITIONS)) {
            // The rows are cut by this table's partitions, and a view's target may have finer ones.
            parameters.put(InsertSettings.MAX_PARTITIONS.name(), "0");
        }
        if (fields.stream().map(Field::type).anyMatch(BinaryTypeSupport::holdsJson)) {
            parameters.put(FormatSettings.BINARY_READ_JSON_AS_STRING.name(), "1");
        }
        return connection
                .request(parameters)
                .header("Content-Encoding", Compression.ZSTD.toString())
                .timeout(REPLY_TIMEOUT)
                .POST(HttpRequest.BodyPublishers.ofByteArray(body.toByteArray()))
                .build();
    }

    private static Table definitionOf(ServerConnection connection, TableName name) {
        return SchemaCodec.parse(
                systemRow(connection, name).path("create_table_query").asString());
    }

    private static JsonNode systemRow(ServerConnection connection, TableName name) {
        JsonNode found = select(
                connection,
                "SELECT *, timezone() AS server_zone FROM system.tables WHERE database = "
                        + SqlPrinter.quoteString(name.database()) + " AND name = "
                        + SqlPrinter.quoteString(name.table()));
        if (found.isEmpty()) {
            throw ErrorCode.UNKNOWN_TABLE.exception("Table " + name + " does not exist");
        }
        return found.get(0);
    }

    private static JsonNode select(ServerConnection connection, String sql) {
        HttpRequest request = connection
                .request(Map.of("default_format", "JSON"))
                .timeout(REPLY_TIMEOUT)
                .POST(HttpRequest.BodyPublishers.ofString(sql, UTF_8))
                .build();
        try {
            return JsonMapper.shared().readTree(connection.send(request).body()).required("data");
        } catch (JacksonException unreadable) {
            throw ErrorCode.NETWORK_ERROR.exception(connection.url() + " did not answer as a gateway does", unreadable);
        }
    }
}
