package io.shardgate.gateway.clickhouse.delivery.settling;

import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.StoringTable;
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
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The {@link ShardServers} that are reached over HTTP, and whose evidence comes from their system tables. */
public final class ClickHouseServers implements ShardServers {
    private static final Duration INSERT_TIMEOUT = Duration.ofMinutes(5);

    /** After this long, an insert is given up as soon as its server counts as dead. */
    private static final Duration DEAD_SERVER_TIMEOUT = Duration.ofSeconds(5);

    private static final Pattern WINDOW_SETTING =
            Pattern.compile("\\b((?:non_)?replicated_deduplication_window(?:_seconds)?) = '?(\\d+)");

    private static final String TABLES = """
            SELECT database, name, toString(uuid) AS id, engine_full FROM system.tables
            WHERE database IN {databases:Array(String)} AND name IN {tables:Array(String)}""";

    /** Parts that are no longer active count too, since their IDs took places in the window. */
    private static final String BLOCKS = """
            SELECT toUnixTimestamp(now()) AS time, time - uptime() AS started%s FROM system.parts
            WHERE database IN {databases:Array(String)} AND table IN {tables:Array(String)}""";

    private static final String LAST_BLOCK =
            ", maxIf(max_block_number, database = {d%1$d:String} AND table = {t%1$d:String}) AS last%1$d";

    /** The number of the first part that was certainly inserted since the server's start, or 0. */
    private static final String FIRST_NEW_BLOCK = ", minIf(min_block_number, database = {d%1$d:String}"
            + " AND table = {t%1$d:String} AND level = 0 AND data_version = min_block_number"
            + " AND toUnixTimestamp(modification_time) > started) AS first%1$d";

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
        // The catalog says which tables to look at. What may have changed about them since it was read is read again.
        List<StoringTable> stores = storesOf(replica, table);
        Row blocks = blocksOf(replica, stores, LAST_BLOCK + FIRST_NEW_BLOCK, session, afterwards);
        List<TableName> names = Stream.concat(Stream.of(table), stores.stream().map(StoringTable::name))
                .toList();
        Map<TableName, Row> tables = new HashMap<>();
        for (Row row : client.query(URI.create(replica.url()), TABLES, parametersFor(names))) {
            tables.put(new TableName(row.text("database"), row.text("name")), row);
        }
        if (!tables.containsKey(table)) {
            throw unknownTable(table);
        }
        List<DedupLog> logs = new ArrayList<>();
        for (int i = 0; i < stores.size(); i++) {
            Row row = tables.get(stores.get(i).name());
            if (row != null) {
                logs.add(logOf(stores.get(i), row.text("id"), row.text("engine_full"), blocks, i));
            }
        }
        return observation(blocks, logs);
    }

    @Override
    public Observation observeBlocks(Replica replica, TableName table, long session)
            throws NoResponseException, ClickHouseException {
        List<StoringTable> stores = storesOf(replica, table);
        Row blocks = blocksOf(replica, stores, LAST_BLOCK, session, Session.OPEN);
        return observation(
                blocks,
                IntStream.range(0, stores.size())
                        .mapToObj(i -> logOf(stores.get(i), stores.get(i).uuid().toString(), "", blocks, i))
                        .toList());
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

    /** Without the table, the catalog cannot name its views' targets, and no log would seem to be in the way. */
    private List<StoringTable> storesOf(Replica replica, TableName table)
            throws NoResponseException, ClickHouseException {
        return catalogOf(replica)
                .writePathOf(table)
                .orElseThrow(() -> unknownTable(table))
                .stores();
    }

    /** @param columns what to select for each plain table, by its index */
    private Row blocksOf(Replica replica, List<StoringTable> stores, String columns, long session, Session afterwards)
            throws NoResponseException, ClickHouseException {
        Map<String, Object> parameters = parametersFor(stores.stream()
                .filter(store -> !store.isReplicated())
                .map(StoringTable::name)
                .toList());
        StringBuilder selected = new StringBuilder();
        for (int i = 0; i < stores.size(); i++) {
            if (!stores.get(i).isReplicated()) {
                selected.append(String.format(Locale.ROOT, columns, i));
                parameters.put("d" + i, stores.get(i).name().database());
                parameters.put("t" + i, stores.get(i).name().table());
            }
        }
        return queryInSession(replica, BLOCKS.formatted(selected), parameters, session, afterwards)
                .get(0);
    }

    private List<Row> queryInSession(
            Replica replica, String sql, Map<String, ?> parameters, long session, Session afterwards)
            throws NoResponseException, ClickHouseException {
        URI server = URI.create(replica.url());
        Map<String, String> settings = sessionSettings(session);
        settings.put("empty_result_for_aggregation_by_empty_set", "0");
        if (afterwards == Session.CLOSED) {
            settings.put("session_timeout", "1");
            try {
                Map<String, String> closing = new HashMap<>(settings);
                closing.put("close_session", "1");
                return client.query(server, sql, parameters, closing);
            } catch (ClickHouseException error) {
                // An older server lacks close_session, and ends the session at its timeout.
                if (error.code() != ErrorCode.UNKNOWN_SETTING.number()) {
                    throw error;
                }
            }
        }
        return client.query(server, sql, parameters, settings);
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

    private static Map<String, Object> parametersFor(List<TableName> names) {
        return new HashMap<>(Map.of(
                "databases", names.stream().map(TableName::database).toList(),
                "tables", names.stream().map(TableName::table).toList()));
    }

    private static ClickHouseException unknownTable(TableName table) {
        return new ClickHouseException(ErrorCode.UNKNOWN_TABLE.number(), "Table " + table + " does not exist");
    }

    private static Observation observation(Row blocks, List<DedupLog> logs) {
        return new Observation(
                Instant.ofEpochSecond(blocks.number("time")), Instant.ofEpochSecond(blocks.number("started")), logs);
    }

    /** @param engine the table's {@code engine_full}, whose settings override the catalog's */
    private static DedupLog logOf(StoringTable store, String uuid, String engine, Row blocks, int index) {
        long last = store.isReplicated() ? 0 : blocks.number("last" + index);
        long firstNew = blocks.has("first" + index) ? blocks.number("first" + index) : 0;
        Map<String, Long> declared = new HashMap<>();
        for (Matcher setting = WINDOW_SETTING.matcher(engine); setting.find(); ) {
            declared.put(
                    setting.group(1),
                    setting.group(2).length() > 18 ? Long.MAX_VALUE : Long.parseLong(setting.group(2)));
        }
        return new DedupLog(
                store.name(),
                store.isReplicated() ? store.zooKeeperPath() : uuid,
                store.isReplicated(),
                declared.getOrDefault(store.windowSetting(), store.windowBlocks()),
                declared.getOrDefault(TableSettings.REPLICATED_WINDOW_SECONDS.name(), store.windowSeconds()),
                last,
                firstNew == 0 ? last : firstNew - 1);
    }
}
