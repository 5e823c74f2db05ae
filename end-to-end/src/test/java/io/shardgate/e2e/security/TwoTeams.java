package io.shardgate.e2e.security;

import static io.shardgate.e2e.security.SecuredCluster.as;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import tools.jackson.databind.JsonNode;

/**
 * Gives the secured cluster two teams. The users {@code team}, {@code prober} and {@code watcher} are admins of the database {@code own}
 * and of the table {@code mixed.own}. The other team has the database {@code covert} and the table {@code mixed.covert}. The query log shows users their own requests, so {@code watcher} never names those.
 */
final class TwoTeams implements BeforeEachCallback, AfterEachCallback {
    /** Every name, column and value of the other team has one of these words. */
    static final String[] SECRETS = {"covert", "salary", "classified"};

    private static final String TABLES = """
            CREATE DATABASE {db};
            CREATE TABLE {db}.t_local (id UInt64, {column} String) ENGINE = ReplicatedMergeTree PARTITION BY id ORDER BY id;
            CREATE TABLE {db}.t (id UInt64, {column} String) ENGINE = Distributed(my_cluster, {db}, t_local, id);
            CREATE TABLE mixed.{db} AS {db}.t_local;
            INSERT INTO {db}.t_local VALUES (1, '{value}'), (2, '{value}')
            """;

    private final SecuredCluster cluster;

    /** The IDs under which the gateway keeps the rows of a team's inserts. */
    record Leftovers(String receipt, String parked, String group, String skipped) {
        List<String> ids() {
            return List.of(receipt, parked, skipped);
        }

        List<String> paths() {
            return List.of(
                    "/api/v1/inserts/" + receipt,
                    "/api/v1/parked/" + parked + "/rows",
                    "/api/v1/skipped/" + skipped + "/rows");
        }
    }

    TwoTeams(SecuredCluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        List<String> admin = List.of("roles=admin", "tables=own.*,mixed.own");
        cluster.setOtherUsers(Map.of(
                "team",
                admin,
                "prober",
                admin,
                "watcher",
                admin,
                "producer",
                List.of("roles=insert,read", "tables=own.t")));
        asAdmin("CREATE DATABASE mixed");
        asAdmin(TABLES.replace("{db}", "own").replace("{column}", "note").replace("{value}", "plain"));
        asAdmin(TABLES.replace("{db}", "covert").replace("{column}", "salary").replace("{value}", "classified"));
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        for (JsonNode piece : Producer.json(call("admin", "GET", "/api/v1/parked"))) {
            call("admin", "DELETE", "/api/v1/parked/" + piece.get("id").asString());
        }
        asAdmin("SYSTEM START DISTRIBUTED SENDS; SYSTEM FLUSH DISTRIBUTED covert.t; SYSTEM FLUSH DISTRIBUTED own.t");
        for (String database : List.of("covert", "own", "mixed")) {
            call("admin", "DELETE", "/api/v1/skipped?table=t&database=" + database);
            asAdmin("DROP DATABASE " + database + " SYNC SETTINGS check_table_dependencies = 0");
        }
        cluster.setOtherUsers(Map.of());
    }

    /** Gives a team a row in every place where the cluster lists or keeps something of a table. */
    Leftovers leaveTracesOf(String database, String value) {
        asAdmin("""
                ALTER TABLE {db}.t_local DETACH PARTITION 2;
                ALTER TABLE {db}.t_local DELETE WHERE id = 3 SETTINGS mutations_sync = 2;
                CREATE TABLE {db}.dropped AS {db}.t_local; DROP TABLE {db}.dropped;
                CREATE TABLE {db}.detached AS {db}.t_local; DETACH TABLE {db}.detached;
                CREATE TABLE {db}.wide AS {db}.t; ALTER TABLE {db}.wide ADD COLUMN unknown_to_shards String;
                SELECT * FROM {db}.t
                """.replace("{db}", database));
        assertThat(insert("admin", database + "/t", value + "," + value, "").statusCode())
                .isEqualTo(400);
        SqlClient.checked(insert("admin", database + "/t", value + ",a\n4,b", "?input_format_allow_errors_num=1"));
        HttpResponse<String> refusedByShard =
                SqlClient.checked(insert("admin", database + "/wide", "6,a," + value, ""));
        String parked = await().until(() -> listed("/api/v1/parked", database, "id"), ids -> !ids.isEmpty())
                .get(0);
        asAdmin("SYSTEM STOP DISTRIBUTED SENDS " + database + ".t");
        SqlClient.checked(insert("admin", database + "/t", "5," + value, ""));
        return new Leftovers(
                Producer.json(refusedByShard).get("id").asString(),
                parked,
                listed("/api/v1/parked/groups", database, "key").get(0),
                Producer.json(call("admin", "GET", "/api/v1/skipped?table=t&database=" + database))
                        .at("/entries/0/id")
                        .asString());
    }

    List<ClusterMember> gatewayAndNode() {
        return List.of(cluster.gateway(), cluster.local().node(1, 1));
    }

    String asAdmin(String sql) {
        return cluster.run(cluster.gateway(), sql);
    }

    HttpResponse<String> send(String user, String sql) {
        return cluster.send(cluster.gateway(), "POST", "/", sql, as(user));
    }

    String run(String user, String sql) {
        return SqlClient.checked(send(user, sql)).body().stripTrailing();
    }

    HttpResponse<String> call(String user, String method, String target) {
        return cluster.send(cluster.gateway(), method, target, "", as(user));
    }

    /** @param table as {@code database/table} */
    HttpResponse<String> insert(String user, String table, String csv, String query) {
        String[] headers = Stream.concat(Stream.of(as(user)), Stream.of("Content-Type", "text/csv"))
                .toArray(String[]::new);
        return cluster.send(cluster.gateway(), "POST", "/api/v1/tables/" + table + "/rows" + query, csv, headers);
    }

    private List<String> listed(String path, String database, String field) {
        return Producer.json(call("admin", "GET", path))
                .valueStream()
                .filter(piece -> piece.get("database").asString().equals(database))
                .map(piece -> piece.get(field).asString())
                .toList();
    }
}
