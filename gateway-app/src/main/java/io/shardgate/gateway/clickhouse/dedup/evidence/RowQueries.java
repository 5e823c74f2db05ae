package io.shardgate.gateway.clickhouse.dedup.evidence;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.block.InputBlock;
import io.shardgate.block.OmissionMasks;
import io.shardgate.client.NoResponseException;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.gateway.clickhouse.catalog.ServerColumn;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.catalog.SqlText;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.Row;
import io.shardgate.protocol.Piece;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.SqlEscapes;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Puts a piece's rows into queries, so that a server computes their partitions or looks for them in its table. */
final class RowQueries {
    private static final int ROWS_IN_ONE_QUERY = 100_000;

    /** Less than the client waits, so that a search which is too slow is not taken for a server that is down. */
    static final int MAX_SECONDS = 7;

    /** A partition of an insert is stored whole or not at all, so some of its rows speak for the others. */
    private static final int SAMPLE_ROWS = 100;

    /** Types whose values may print otherwise once they have been stored. */
    private static final Pattern UNSTABLE_TYPE = Pattern.compile("JSON|Object|Dynamic|Variant|AggregateFunction");

    private static final Pattern INDEXABLE_TYPE = Pattern.compile("(LowCardinality\\()?(U?Int|Date|String|UUID).*");

    private final ClickHouseClient client;
    private final URI server;
    private final ServerTable table;
    private final InputBlock rows;
    private final Set<String> clockColumns;

    /**
     * How many distinct rows were looked for, and how many of them the table has.
     *
     * @param seesAllRows false if some of the table's rows are hidden from the account, as by a row policy
     */
    record Matches(long sought, long found, boolean seesAllRows) {
        boolean showsAbsence() {
            return found == 0 && seesAllRows;
        }
    }

    RowQueries(ClickHouseClient client, URI server, ServerTable table, Piece piece) {
        this.client = client;
        this.server = server;
        this.table = table;
        rows = OmissionMasks.split(piece.rows());
        clockColumns = piece.identity().clockColumns();
    }

    /** The rows by their partitions' IDs. It is empty if another try of the rows may have had other partitions. */
    Optional<Map<String, BitSet>> byPartition() throws NoResponseException, ClickHouseException {
        List<String> key = partitionKey();
        int count = rows.block().rows();
        Map<String, BitSet> partitions = new TreeMap<>();
        if (key.isEmpty()) {
            partitions.computeIfAbsent("all", id -> new BitSet()).set(0, count);
            return Optional.of(partitions);
        }
        Set<ServerColumn> inputs = new LinkedHashSet<>();
        addInputs(table.declaration().partitionKey(), inputs);
        if (inputs.stream().anyMatch(this::mayDiffer)) {
            return Optional.empty();
        }
        for (int start = 0; start < count; start += ROWS_IN_ONE_QUERY) {
            int[] chosen = IntStream.range(start, Math.min(count, start + ROWS_IN_ONE_QUERY))
                    .toArray();
            String sql = "WITH " + inputs.stream().map(this::definitionOf).collect(joining(", "))
                    + " SELECT partitionId(" + String.join(", ", key) + ") AS __partition,"
                    + " groupArray(__row) AS __rows FROM " + tableOf(inputs, chosen) + " GROUP BY __partition";
            for (Row partition : query(sql, MAX_SECONDS)) {
                if (!partition.has("__partition")) {
                    // The function gives NULL for a key that has one.
                    return Optional.empty();
                }
                BitSet members = partitions.computeIfAbsent(partition.text("__partition"), id -> new BitSet());
                partition.texts("__rows").forEach(row -> members.set(Integer.parseInt(row)));
            }
        }
        return Optional.of(partitions);
    }

    /** Looks for a sample of the rows by the values that the producer sent. It is empty if none can be compared. */
    Optional<Matches> search(BitSet among, int maxSeconds) throws NoResponseException, ClickHouseException {
        List<ServerColumn> compared = table.columns().stream()
                .filter(column -> isSentForAll(column) && !mayDiffer(column))
                .filter(column -> column.kind() != ColumnDefinition.Kind.EPHEMERAL)
                .filter(column -> !UNSTABLE_TYPE.matcher(column.type()).find())
                .toList();
        if (compared.isEmpty()) {
            return Optional.empty();
        }
        int[] all = among.stream().toArray();
        int size = Math.min(all.length, SAMPLE_ROWS);
        int[] sample = IntStream.range(0, size)
                .map(i -> all[(int) ((long) i * all.length / size)])
                .toArray();
        String values =
                compared.stream().map(column -> quote(column.name())).collect(joining(", ", "toString(tuple(", "))"));
        // The conditions on single columns let ClickHouse use the table's keys.
        String conditions = compared.stream()
                .filter(column -> INDEXABLE_TYPE.matcher(column.type()).matches())
                .map(column -> quote(column.name()) + " IN (SELECT " + quote(column.name()) + " FROM __sample) AND ")
                .collect(joining());
        String name = quote(table.name().database()) + "." + quote(table.name().table());
        String rowsInParts = "SELECT sum(rows) FROM system.parts WHERE active AND database = "
                + SqlPrinter.quoteString(table.name().database()) + " AND table = "
                + SqlPrinter.quoteString(table.name().table());
        String sql = "WITH __sample AS (SELECT "
                + compared.stream().map(this::definitionOf).collect(joining(", "))
                + " FROM " + tableOf(compared, sample) + ")"
                + " SELECT (" + rowsInParts + ") <= (SELECT count() FROM " + name + ") AS __sees_all,"
                + " (SELECT uniqExact(" + values + ") FROM __sample) AS __sought,"
                + " uniqExact(" + values + ") AS __found FROM " + name
                + " WHERE " + conditions + values + " IN (SELECT " + values + " FROM __sample)";
        Row result = query(sql, maxSeconds).get(0);
        return Optional.of(new Matches(result.number("__sought"), result.number("__found"), result.flag("__sees_all")));
    }

    /** The elements of the partition key, which a server prints with or without brackets. */
    private List<String> partitionKey() {
        SqlText key = SqlText.of(table.declaration().partitionKey());
        boolean isTuple =
                (key.is(0, "(") || (key.is(0, "tuple") && key.is(1, "("))) && key.indexOf(")") == key.size() - 1;
        return (isTuple ? key.firstList() : key.items())
                .stream().map(SqlText::toString).toList();
    }

    /** Adds the columns that the expression needs, and those from which ClickHouse computes them. */
    private void addInputs(String expression, Set<ServerColumn> inputs) {
        for (String name : SqlText.of(expression).names()) {
            table.column(name)
                    .filter(column -> inputs.add(column) && !isSentForAll(column))
                    .ifPresent(column -> addInputs(column.expression(), inputs));
        }
    }

    private boolean mayDiffer(ServerColumn column) {
        return clockColumns.contains(column.name()) || (column.isVolatile() && !isSentForAll(column));
    }

    private boolean isSentForAll(ServerColumn column) {
        int index = rows.block().indexOf(column.name());
        return index >= 0 && rows.omitted().get(index).isEmpty();
    }

    /** Names the column's value as an insert would compute it. */
    private String definitionOf(ServerColumn column) {
        String type = SqlPrinter.quoteString(column.type());
        int index = rows.block().indexOf(column.name());
        String sent = "CAST(__value" + index + ", " + type + ")";
        String filled = column.hasExpression()
                ? "CAST(" + column.expression() + ", " + type + ")"
                : "defaultValueOfTypeName(" + type + ")";
        String value = isSentForAll(column)
                ? sent
                : index < 0 ? filled : "if(__omitted" + index + ", " + filled + ", " + sent + ")";
        return value + " AS " + quote(column.name());
    }

    /** A table expression with the chosen rows: their numbers, and what was sent for these columns. */
    private String tableOf(Collection<ServerColumn> wanted, int[] chosen) {
        List<Field> fields = new ArrayList<>(List.of(new Field("__row", SimpleType.UINT32)));
        List<Column> columns = new ArrayList<>(
                List.of(new LongColumn(Arrays.stream(chosen).asLongStream().toArray())));
        for (ServerColumn column : wanted) {
            int index = rows.block().indexOf(column.name());
            if (index >= 0) {
                BitSet omitted = rows.omitted().get(index);
                fields.add(new Field(
                        "__value" + index, rows.block().fields().get(index).type()));
                columns.add(rows.block().column(index).gather(chosen, 0, chosen.length));
                fields.add(new Field("__omitted" + index, SimpleType.UINT8));
                columns.add(new LongColumn(Arrays.stream(chosen)
                        .mapToLong(row -> omitted.get(row) ? 1 : 0)
                        .toArray()));
            }
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        Settings settings =
                StatementSettings.DEFAULTS.with(Map.of(FormatSettings.NATIVE_WRITE_JSON_AS_STRING.name(), "1"));
        try {
            OutputFormat.NATIVE.write(BlockSource.of(new Block(fields, columns, chosen.length)), body, settings);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return "format(Native, base64Decode('" + Base64.getEncoder().encodeToString(body.toByteArray()) + "'))";
    }

    private List<Row> query(String sql, int maxSeconds) throws NoResponseException, ClickHouseException {
        return client.query(
                server,
                sql,
                Map.of(),
                Map.of(
                        "max_query_size",
                        Long.toString(4L * sql.length()),
                        "max_execution_time",
                        Integer.toString(maxSeconds)));
    }

    private static String quote(String name) {
        return SqlEscapes.quote(name, '`');
    }
}
