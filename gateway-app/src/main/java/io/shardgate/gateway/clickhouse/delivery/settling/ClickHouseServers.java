package io.shardgate.gateway.clickhouse.delivery.settling;

import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.StoringTable;
import io.shardgate.gateway.clickhouse.catalog.WritePath;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.client.Row;
import io.shardgate.interpreter.Session;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@link ShardServers} that are reached over HTTP, and whose evidence comes from their system tables. */
public final class ClickHouseServers implements ShardServers {
    private static final Duration INSERT_TIMEOUT = Duration.ofMinutes(5);

    /** After this long, an insert is given up as soon as its server counts as dead. */
    private static final Duration DEAD_SERVER_TIMEOUT = Duration.ofSeconds(5);

    private static final Pattern WINDOW_SETTING =
            Pattern.compile("\\b((?:non_)?replicated_deduplication_window(?:_seconds)?) = '?(\\d+)");

    /** Parts that are no longer active count too, since their IDs took places in the window. */
    private static final String LOGS = """
            SELECT database, name AS table, toString(uuid) AS id, engine_full AS engine, 0 AS block,
                   toUnixTimestamp(now()) AS time
            FROM system.tables WHERE database IN {databases:Array(String)} AND name IN {tables:Array(String)}
            UNION ALL
            SELECT database, table, '', '', max(max_block_number), 0
            FROM system.parts WHERE database IN {databases:Array(String)} AND table IN {plain:Array(String)}
            GROUP BY database, table""";

    private static final String ID_FOLDERS = """
            SELECT name FROM system.zookeeper
            WHERE path = {path:String} AND name IN ('deduplication_hashes', 'blocks')""";

    private static final String IDS = """
            SELECT count() AS ids, toUnixTimestamp(min(ctime)) AS oldest, toUnixTimestamp(max(ctime)) AS newest,
                   countIf(ctime >= toDateTime({since:UInt32})) AS recent
            FROM system.zookeeper WHERE path = {path:String}""";

    private static final String LOGGED = """
            SELECT countIf(type = 'QueryStart') = 1 AND countIf(type = 'QueryFinish') = 1 AS succeeded
            FROM system.query_log
            WHERE event_date >= toDate(toDateTime({since:UInt32})) - 1 AND query_id = {token:String}""";

    private final ClickHouseClient client;
    private final ClickHouseCatalog catalog;

    public ClickHouseServers(ClickHouseClient client, ClickHouseCatalog catalog) {
        this.client = client;
        this.catalog = catalog;
    }

    @Override
    public Observation observe(Replica replica, TableName table, long session, Session afterwards)
            throws NoResponseException, ClickHouseException {
        // The catalog says which tables to look at. All that may have changed since it was read is read again.
        List<StoringTable> stores =
                catalogOf(replica).writePathOf(table).map(WritePath::stores).orElse(List.of());
        List<TableName> names = Stream.concat(Stream.of(table), stores.stream().map(StoringTable::name))
                .distinct()
                .toList();
        List<Row> rows = queryLogs(
                replica,
                session,
                afterwards,
                Map.of(
                        "databases", names.stream().map(TableName::database).toList(),
                        "tables", names.stream().map(TableName::table).toList(),
                        "plain",
                                stores.stream()
                                        .filter(store -> !store.isReplicated())
                                        .map(store -> store.name().table())
                                        .toList()));
        Map<TableName, Row> tables = new HashMap<>();
        Map<TableName, Long> lastBlocks = new HashMap<>();
        for (Row row : rows) {
            TableName name = new TableName(row.text("database"), row.text("table"));
            if (row.text("id").isEmpty()) {
                lastBlocks.put(name, row.number("block"));
            } else {
                tables.put(name, row);
            }
        }
        Row own = tables.get(table);
        if (own == null) {
            throw new ClickHouseException(ErrorCode.UNKNOWN_TABLE.number(), "Table " + table + " does not exist");
        }
        List<DedupLog> logs = new ArrayList<>();
        for (StoringTable store : stores) {
            Row row = tables.get(store.name());
            if (row != null) {
                logs.add(logOf(store, row, lastBlocks.getOrDefault(store.name(), 0L)));
            }
        }
        return new Observation(Instant.ofEpochSecond(own.number("time")), logs);
    }

    @Override
    public List<KeeperIds> keeperIds(Replica replica, DedupLog log, Instant since)
            throws NoResponseException, ClickHouseException {
        URI server = URI.create(replica.url());
        List<Row> folders = client.query(server, ID_FOLDERS, Map.of("path", log.identity()));
        if (folders.isEmpty()) {
            throw new ClickHouseException(
                    ErrorCode.NOT_IMPLEMENTED.number(), "system.zookeeper shows no IDs under " + log.identity());
        }
        List<KeeperIds> found = new ArrayList<>();
        for (Row folder : folders) {
            String path = log.identity() + "/" + folder.text("name");
            for (Row ids : client.query(server, IDS, Map.of("path", path, "since", since.getEpochSecond()))) {
                if (ids.number("ids") > 0) {
                    found.add(new KeeperIds(
                            Instant.ofEpochSecond(ids.number("oldest")),
                            Instant.ofEpochSecond(ids.number("newest")),
                            ids.number("recent")));
                }
            }
        }
        return found;
    }

    @Override
    public boolean hasLoggedSuccess(Replica replica, String token, Instant since) throws NoResponseException {
        try {
            return client
                    .query(URI.create(replica.url()), LOGGED, Map.of("token", token, "since", since.getEpochSecond()))
                    .stream()
                    .anyMatch(row -> row.flag("succeeded"));
        } catch (ClickHouseException noLog) {
            return false;
        }
    }

    @Override
    public void insert(Replica replica, InsertRequest request, long session)
            throws NoResponseException, ClickHouseException {
        Map<String, String> settings = catalogOf(replica).supported(request.settings());
        settings.put(InsertSettings.TOKEN.name(), request.queryId());
        settings.putAll(sessionSettings(session));
        settings.put("session_check", "1");
        Deadline limit = Deadline.after(INSERT_TIMEOUT);
        Deadline patience = Deadline.after(DEAD_SERVER_TIMEOUT);
        client.insert(
                URI.create(replica.url()),
                new InsertRequest(
                        request.statement(),
                        settings,
                        request.queryId(),
                        request.compression(),
                        request.bytes(),
                        request.body()),
                () -> limit.hasPassed() || (patience.hasPassed() && !catalog.isAlive(replica)));
    }

    private List<Row> queryLogs(Replica replica, long session, Session afterwards, Map<String, ?> parameters)
            throws NoResponseException, ClickHouseException {
        URI server = URI.create(replica.url());
        Map<String, String> settings = sessionSettings(session);
        if (afterwards == Session.CLOSED) {
            settings.put("session_timeout", "1");
            try {
                Map<String, String> closing = new HashMap<>(settings);
                closing.put("close_session", "1");
                return client.query(server, LOGS, parameters, closing);
            } catch (ClickHouseException error) {
                // An older server lacks close_session, and ends the session at its timeout.
                if (error.code() != ErrorCode.UNKNOWN_SETTING.number()) {
                    throw error;
                }
            }
        }
        return client.query(server, LOGS, parameters, settings);
    }

    private ServerCatalog catalogOf(Replica replica) throws NoResponseException {
        return catalog.serverOf(replica)
                .orElseThrow(() -> new NoResponseException(
                        NoResponseException.Kind.UNREACHABLE,
                        "The gateway has not reached " + replica + " at " + replica.url() + " yet",
                        null));
    }

    private static Map<String, String> sessionSettings(long session) {
        return new HashMap<>(Map.of(
                "session_id",
                "shardgate-" + Long.toHexString(session),
                "session_timeout",
                Long.toString(SESSION_TIMEOUT.toSeconds())));
    }

    private static DedupLog logOf(StoringTable store, Row table, long lastBlock) {
        Map<String, Long> declared = new HashMap<>();
        for (Matcher setting = WINDOW_SETTING.matcher(table.text("engine")); setting.find(); ) {
            declared.put(
                    setting.group(1),
                    setting.group(2).length() > 18 ? Long.MAX_VALUE : Long.parseLong(setting.group(2)));
        }
        return new DedupLog(
                store.name(),
                store.isReplicated() ? store.zooKeeperPath() : table.text("id"),
                store.isReplicated(),
                declared.getOrDefault(store.windowSetting(), store.windowBlocks()),
                declared.getOrDefault(TableSettings.REPLICATED_WINDOW_SECONDS.name(), store.windowSeconds()),
                lastBlock);
    }
}
