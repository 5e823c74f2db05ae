package io.shardgate.gateway.clickhouse.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.shardgate.client.NoResponseException;
import io.shardgate.gateway.clickhouse.catalog.ClusterHost;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.Row;
import io.shardgate.gateway.clickhouse.standin.StandInSchema;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Reads one server's system tables. Its queries run on every release since 22.2, and touch no ZooKeeper. */
final class CatalogReader {
    /** Databases of other engines stand for remote systems, which a look at their tables would call. */
    private static final String DATABASES = """
            SELECT name FROM system.databases
            WHERE engine IN ('Atomic', 'Ordinary', 'Replicated', 'Shared', 'Memory', 'Overlay')
              AND name NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA')""";

    private static final String CLUSTER_COLUMNS = "COLUMNS('^(cluster|shard_num|shard_weight|internal_replication"
            + "|replica_num|host_name|port|is_local|default_database)$')";

    /** A table's time of change is in whole seconds, so a recent one may hide a second change. */
    private static final String FINGERPRINT = """
            SELECT
                toString((
                    sum(cityHash64(database, name, toString(uuid), metadata_modification_time,
                        arraySort(dependencies_table))),
                    (SELECT sum(cityHash64(%s)) FROM system.clusters),
                    (SELECT sum(cityHash64(name)) FROM system.databases))) AS digest,
                max(abs(toInt64(now()) - toInt64(metadata_modification_time)) <= 1) AS is_recent,
                uptime() AS uptime
            FROM system.tables WHERE database IN (%s)
            SETTINGS log_queries = 0""".formatted(CLUSTER_COLUMNS, DATABASES);

    private static final String SERVER = """
            SELECT version() AS version, timezone() AS zone,
                (SELECT groupArray(name) FROM system.settings) AS settings,
                (SELECT groupArray(name) FROM system.formats WHERE name LIKE '%Defaults') AS formats,
                (SELECT groupArray(name) FROM system.tables WHERE database = 'system') AS system_tables,
                (SELECT groupArray(name) FROM (""" + DATABASES + ")) AS databases";

    private static final String TABLES = """
            SELECT database, name, uuid, engine, engine_full, create_table_query, partition_key, as_select,
                toUInt32(metadata_modification_time) AS changed_at, dependencies_database, dependencies_table,
                COLUMNS('^target_(database|table)$')
            FROM system.tables WHERE database IN {databases:Array(String)}""";

    private static final String COLUMNS = """
            SELECT database, table, name, type, default_kind, default_expression
            FROM system.columns WHERE database IN {databases:Array(String)} ORDER BY database, table, position""";

    private static final String REPLICATED_DEFAULTS = "replicated_merge_tree_settings";

    private final ClickHouseClient client;
    private final URI server;
    private final String cluster;

    /**
     * @param digest changes with the server's tables and clusters
     * @param isRecent whether a table may yet change without a change of the digest
     */
    record Fingerprint(String digest, boolean isRecent, long uptime) {
        /** Whether what was read after the earlier fingerprint still holds. A restart may change any default. */
        boolean confirms(Fingerprint earlier) {
            return digest.equals(earlier.digest) && !earlier.isRecent && uptime >= earlier.uptime;
        }
    }

    CatalogReader(ClickHouseClient client, URI server, String cluster) {
        this.client = client;
        this.server = server;
        this.cluster = cluster;
    }

    Fingerprint fingerprint() throws NoResponseException, ClickHouseException {
        Row row = query(FINGERPRINT).get(0);
        return new Fingerprint(row.text("digest"), row.flag("is_recent"), row.number("uptime"));
    }

    ServerCatalog read() throws NoResponseException, ClickHouseException {
        Row about = query(SERVER).get(0);
        List<String> databases = about.texts("databases");
        Map<String, String> defaults = windowDefaults("merge_tree_settings");
        TableParser parser = new TableParser(
                pairs("SELECT macro AS name, substitution AS value FROM system.macros"),
                new VolatileFunctions(
                        pairs("SELECT name, create_query AS value FROM system.functions WHERE create_query != ''")),
                defaults,
                about.texts("system_tables").contains(REPLICATED_DEFAULTS)
                        ? windowDefaults(REPLICATED_DEFAULTS)
                        : defaults);
        Map<String, ?> scope = Map.of("databases", databases);
        List<Row> rows = client.query(server, TABLES, scope);
        Map<TableName, List<Row>> columns =
                client.query(server, COLUMNS, scope).stream().collect(groupingBy(CatalogReader::tableOf));
        Map<TableName, String> paths =
                rows.stream().noneMatch(row -> row.text("engine").startsWith("Replicated"))
                        ? Map.of()
                        : query("SELECT database, table, zookeeper_path FROM system.replicas").stream()
                                .collect(toMap(CatalogReader::tableOf, row -> row.text("zookeeper_path")));

        Map<String, Map<String, ServerTable>> tables = new TreeMap<>();
        Set<String> clusters = new TreeSet<>(Set.of(cluster));
        databases.forEach(database -> tables.put(database, new TreeMap<>()));
        for (Row row : rows) {
            TableName name = new TableName(row.text("database"), row.text("name"));
            ServerTable table =
                    parser.parse(name, row, columns.getOrDefault(name, List.of()), paths.getOrDefault(name, ""));
            requireNonNull(tables.get(name.database())).put(name.table(), table);
            if (table.engine().equals(StandInSchema.DISTRIBUTED)) {
                clusters.add(table.declaration().arguments().get(0));
            }
        }
        return new ServerCatalog(
                about.text("version"),
                about.text("zone"),
                new TreeSet<>(about.texts("settings")),
                new TreeSet<>(about.texts("formats")),
                hostsOf(clusters),
                tables);
    }

    private Map<String, List<ClusterHost>> hostsOf(Set<String> clusters)
            throws NoResponseException, ClickHouseException {
        String sql = "SELECT " + CLUSTER_COLUMNS
                + " FROM system.clusters WHERE cluster IN {clusters:Array(String)} ORDER BY shard_num, replica_num";
        Map<String, List<ClusterHost>> hosts = new TreeMap<>();
        for (Row row : client.query(server, sql, Map.of("clusters", clusters))) {
            hosts.computeIfAbsent(row.text("cluster"), name -> new ArrayList<>())
                    .add(new ClusterHost(
                            (int) row.number("shard_num"),
                            (int) Math.min(Integer.MAX_VALUE, row.number("shard_weight")),
                            row.has("internal_replication") && row.flag("internal_replication"),
                            row.text("host_name"),
                            (int) row.number("port"),
                            row.text("default_database"),
                            row.flag("is_local")));
        }
        return hosts;
    }

    private Map<String, String> windowDefaults(String table) throws NoResponseException, ClickHouseException {
        return pairs("SELECT name, value FROM system." + table + " WHERE name LIKE '%deduplication_window%'");
    }

    private Map<String, String> pairs(String sql) throws NoResponseException, ClickHouseException {
        return query(sql).stream()
                .collect(toMap(row -> row.text("name"), row -> row.text("value"), (first, second) -> first));
    }

    private List<Row> query(String sql) throws NoResponseException, ClickHouseException {
        return client.query(server, sql, Map.of());
    }

    private static TableName tableOf(Row row) {
        return new TableName(row.text("database"), row.text("table"));
    }
}
