package io.shardgate.gateway.clickhouse.mirror;

import io.shardgate.client.NoResponseException;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.client.Row;
import java.net.URI;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Servers that answer the catalog's queries, and nothing else. They share one host, as {@code ch:1} and so on. */
final class FakeSystemTables implements ClickHouseClient {
    static final String WINDOWED = "MergeTree ORDER BY tuple() SETTINGS non_replicated_deduplication_window = 1000";

    private static final Pattern COLUMN =
            Pattern.compile("(\\S+) (.+?)(?: (DEFAULT|MATERIALIZED|ALIAS|EPHEMERAL) (.+))?");

    private final Map<URI, Server> servers = new LinkedHashMap<>();

    static final class Server {
        private final int number;
        private final Map<String, Declared> tables = new TreeMap<>();
        private int changes;
        final Set<String> hidden = new HashSet<>();
        boolean isDown;
        String version = "26.7.2.1";
        String zone = "Etc/UTC";
        List<Integer> weights = List.of();
        int fingerprints;
        int fullReads;

        private Server(int number) {
            this.number = number;
        }

        /** @param elements columns and constraints as ClickHouse prints them, but with semicolons between them */
        Server create(String name, String elements, String engine) {
            tables.put(name, new Declared(List.of(elements.split("; ")), engine, "", ""));
            changes++;
            return this;
        }

        Server createView(String name, String columns, String target, String select) {
            tables.put(name, new Declared(List.of(columns.split("; ")), "MaterializedView", target, select));
            changes++;
            return this;
        }

        void drop(String name) {
            tables.remove(name);
            changes++;
        }

        private List<Map<String, ?>> answer(String sql) {
            if (sql.contains("AS digest")) {
                fingerprints++;
                return List.of(Map.of("digest", changes + " " + weights, "is_recent", 0, "uptime", 1));
            } else if (sql.contains("version()")) {
                fullReads++;
                return List.of(Map.of(
                        "version", version,
                        "zone", zone,
                        "settings", List.of("async_insert"),
                        "formats", List.of(),
                        "system_tables", List.of(),
                        "databases", List.of("db")));
            } else if (sql.contains("FROM system.tables")) {
                return tables.keySet().stream()
                        .filter(name -> !hidden.contains(name))
                        .<Map<String, ?>>map(this::tableRow)
                        .toList();
            } else if (sql.contains("FROM system.columns")) {
                return tables.keySet().stream().flatMap(this::columnRows).toList();
            } else if (sql.contains("FROM system.clusters")) {
                return IntStream.rangeClosed(1, weights.size())
                        .<Map<String, ?>>mapToObj(shard -> Map.of(
                                "cluster",
                                "main",
                                "shard_num",
                                shard,
                                "shard_weight",
                                weights.get(shard - 1),
                                "host_name",
                                "ch",
                                "port",
                                9000 + shard,
                                "default_database",
                                "",
                                "is_local",
                                shard == number))
                        .toList();
            }
            return sql.contains("merge_tree_settings")
                    ? List.of(
                            Map.of("name", "replicated_deduplication_window", "value", "10000"),
                            Map.of("name", "replicated_deduplication_window_seconds", "value", "3600"))
                    : List.of();
        }

        private Map<String, ?> tableRow(String name) {
            Declared table = tables.get(name);
            List<String> views = tables.keySet().stream()
                    .filter(view -> tables.get(view).select().endsWith(" FROM " + name))
                    .toList();
            return Map.ofEntries(
                    Map.entry("database", "db"),
                    Map.entry("name", name),
                    Map.entry("uuid", new UUID(0, 0)),
                    Map.entry("changed_at", 0),
                    Map.entry("engine", table.engine().split("[ (]", 2)[0]),
                    Map.entry("engine_full", table.engine()),
                    Map.entry(
                            "create_table_query",
                            "CREATE " + name + (table.target().isEmpty() ? "" : " TO db." + table.target()) + " ("
                                    + String.join(", ", table.elements()) + ")"),
                    Map.entry("partition_key", table.engine().replaceAll(".* PARTITION BY (.+) ORDER .*|.*", "$1")),
                    Map.entry("as_select", table.select()),
                    Map.entry("dependencies_database", Collections.nCopies(views.size(), "db")),
                    Map.entry("dependencies_table", views));
        }

        private Stream<Map<String, ?>> columnRows(String table) {
            return tables.get(table).elements().stream()
                    .filter(element -> !element.startsWith("CONSTRAINT"))
                    .map(COLUMN::matcher)
                    .filter(Matcher::matches)
                    .map(column -> Map.of(
                            "database", "db",
                            "table", table,
                            "name", column.group(1),
                            "type", column.group(2),
                            "default_kind", Objects.toString(column.group(3), ""),
                            "default_expression", Objects.toString(column.group(4), "")));
        }
    }

    private record Declared(List<String> elements, String engine, String target, String select) {}

    /** Servers that are each a shard of the cluster {@code main}. */
    FakeSystemTables(int count) {
        for (int number = 1; number <= count; number++) {
            Server server = new Server(number);
            server.weights = Collections.nCopies(count, 1);
            servers.put(URI.create("http://ch:" + number), server);
        }
    }

    List<URI> urls() {
        return List.copyOf(servers.keySet());
    }

    Server server(int number) {
        return servers.get(urls().get(number - 1));
    }

    void onEach(Consumer<Server> change) {
        servers.values().forEach(change);
    }

    @Override
    public List<Row> query(URI url, String sql, Map<String, ?> parameters, Map<String, String> settings)
            throws NoResponseException {
        if (servers.get(url).isDown) {
            throw new NoResponseException(NoResponseException.Kind.UNREACHABLE, "No answer from " + url, null);
        }
        return servers.get(url).answer(sql).stream().map(Row::new).toList();
    }

    @Override
    public void insert(URI server, InsertRequest request, BooleanSupplier shouldCancel) {
        throw new AssertionError("The mirror only reads");
    }
}
