package io.shardgate.gateway.clickhouse.dedup.evidence;

import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.Row;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@link TableParts} from a server's system tables. */
final class PartsReader {
    private static final String PARTS = """
            SELECT toUnixTimestamp(now()) AS now, uptime() AS uptime, toString(uuid) AS id, engine,
                toUnixTimestamp(metadata_modification_time) AS defined_at,
                (SELECT groupArray(concat(name, ' ', toString(rows), ' ',
                        toString(toUnixTimestamp(modification_time)), ' ', hash_of_all_files))
                    FROM system.parts WHERE database = {database:String} AND table = {table:String} AND active
                        AND toInt64(modification_time) >= toInt64(now()) - {seconds:Int64}) AS active_parts%s
            FROM system.tables WHERE database = {database:String} AND name = {table:String}""";

    private static final String DETAILS = """
            , create_table_query AS definition,
                (SELECT any(value) FROM system.merge_tree_settings WHERE name = 'remove_empty_parts') AS removes_empty,
                (SELECT count() FROM system.mutations
                    WHERE database = {database:String} AND table = {table:String}) AS mutations""";

    private static final String LOG_POSITION = """
            SELECT log_max_index, log_pointer, is_readonly FROM system.replicas
            WHERE database = {database:String} AND table = {table:String}""";

    private static final String QUEUE = """
            SELECT type, new_part_name FROM system.replication_queue
            WHERE database = {database:String} AND table = {table:String}
                AND type IN ('GET_PART', 'ATTACH_PART', 'DROP_RANGE', 'DROP_PART', 'REPLACE_RANGE')""";

    private static final Pattern OWN_REMOVES_EMPTY = Pattern.compile("\\bremove_empty_parts = '?(\\w+)");
    /** A table needs this setting for an {@code UPDATE} that leaves no mutation. */
    private static final String LIGHTWEIGHT_UPDATES = "enable_block_number_column";

    private static final String NO_UUID = new UUID(0, 0).toString();
    private static final int LOG_POLLS = 5;
    private static final Duration LOG_POLL_PERIOD = Duration.ofMillis(20);

    private final ClickHouseClient client;
    private final URI server;
    private final TableName table;

    PartsReader(ClickHouseClient client, URI server, TableName table) {
        this.client = client;
        this.server = server;
        this.table = table;
    }

    /**
     * Reads the parts that were written lately. This follows every batch, so it is one cheap query where it can be.
     *
     * @param mayLag whether another replica may have parts that this one has yet to fetch
     */
    Optional<TableParts> recent(Duration age, boolean mayLag) throws NoResponseException, ClickHouseException {
        return read(PARTS.formatted(""), age.toSeconds() + 1, mayLag);
    }

    /** Reads all parts. The result is empty if the server has no such table. */
    Optional<TableParts> all(boolean mayLag) throws NoResponseException, ClickHouseException {
        return read(PARTS.formatted(DETAILS), 1L << 40, mayLag);
    }

    private Optional<TableParts> read(String sql, long seconds, boolean mayLag)
            throws NoResponseException, ClickHouseException {
        // A part leaves the queue only once it is active, so in this order none can be missed.
        List<String> unfetched = mayLag ? unfetchedParts() : List.of();
        Map<String, ?> parameters = Map.of("database", table.database(), "table", table.table(), "seconds", seconds);
        return client.query(server, sql, parameters).stream().findAny().map(row -> partsIn(row, unfetched));
    }

    private static TableParts partsIn(Row row, List<String> unfetched) {
        long now = row.number("now");
        List<TableParts.Part> parts = new ArrayList<>();
        unfetched.forEach(name -> parts.add(TableParts.Part.named(name, false, now, 0)));
        for (String part : row.texts("active_parts")) {
            String[] words = part.split(" ", -1);
            parts.add(TableParts.Part.named(
                    words[0],
                    words[1].equals("0"),
                    Long.parseLong(words[2]),
                    Hash128.of(words[3]).low()));
        }
        String engine = row.text("engine");
        boolean removesEmptyParts = true;
        boolean hasOnlyInsertedRows = false;
        if (row.has("definition")) {
            Matcher own = OWN_REMOVES_EMPTY.matcher(row.text("definition"));
            removesEmptyParts = Set.of("1", "true").contains(own.find() ? own.group(1) : row.text("removes_empty"));
            hasOnlyInsertedRows = engine.matches("(Replicated|Shared)?MergeTree")
                    && !row.text("definition").contains(" TTL ")
                    && !row.text("definition").contains(LIGHTWEIGHT_UPDATES)
                    && row.number("mutations") == 0;
        }
        return new TableParts(
                row.text("id").equals(NO_UUID) ? row.text("defined_at") : row.text("id"),
                engine.startsWith("Replicated") || engine.startsWith("Shared"),
                removesEmptyParts,
                hasOnlyInsertedRows,
                now,
                now - row.number("uptime"),
                parts);
    }

    /** The parts that the replica has yet to fetch. It throws if the replica may have a drop still to carry out. */
    private List<String> unfetchedParts() throws NoResponseException, ClickHouseException {
        Map<String, ?> parameters = Map.of("database", table.database(), "table", table.table());
        awaitLog(parameters);
        List<String> names = new ArrayList<>();
        for (Row entry : client.query(server, QUEUE, parameters)) {
            if (!Set.of("GET_PART", "ATTACH_PART").contains(entry.text("type"))) {
                throw lagging("has yet to carry out a " + entry.text("type"));
            }
            names.add(entry.text("new_part_name"));
        }
        return names;
    }

    /** Waits briefly until the replica's queue has every entry that the table's log has now. */
    private void awaitLog(Map<String, ?> parameters) throws NoResponseException, ClickHouseException {
        long last = Long.MAX_VALUE;
        for (int poll = 0; poll < LOG_POLLS; poll++) {
            Row replica = client.query(server, LOG_POSITION, parameters).stream()
                    .findAny()
                    .orElse(null);
            if (replica == null) {
                return;
            }
            if (replica.flag("is_readonly")) {
                throw lagging("is read-only");
            }
            last = Math.min(last, replica.number("log_max_index"));
            if (last == 0 || replica.number("log_pointer") > last) {
                return;
            }
            Deadline.sleep(LOG_POLL_PERIOD);
        }
        throw lagging("is behind its replication log");
    }

    private ShardgateException lagging(String how) {
        return ErrorCode.ALL_REPLICAS_ARE_STALE.exception(
                "The replica of " + table + " at " + server + " " + how + ", so it cannot tell a retry from a reload");
    }
}
