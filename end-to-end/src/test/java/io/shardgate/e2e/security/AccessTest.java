package io.shardgate.e2e.security;

import static io.shardgate.e2e.security.SecuredCluster.as;
import static io.shardgate.e2e.security.SecuredCluster.basic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.client.InternalRoutes;
import io.shardgate.e2e.fixture.Route;
import io.shardgate.local.ClusterMember;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every route and every kind of statement, at a gateway and at a node, with no, wrong and each user's credentials. */
class AccessTest {
    private static final String EVERYONE = "none wrong unknown admin insert read scrape secret";
    private static final String ALL_BUT_IMPOSTORS = "none admin insert read scrape secret";
    private static final String USERS = "admin insert read scrape";
    private static final String CLIENTS = "admin insert read";
    private static final String WRITERS = "admin insert";
    private static final String READERS = "admin read";
    private static final String ADMINS = "admin";

    private static final Map<String, String> STATEMENTS = Map.ofEntries(
            Map.entry("SELECT version()", CLIENTS),
            Map.entry("SELECT name FROM system.settings", CLIENTS),
            Map.entry("SELECT name FROM system.columns", CLIENTS),
            Map.entry("SELECT name FROM system.functions UNION ALL SELECT word FROM system.completions", CLIENTS),
            Map.entry("DESCRIBE events", CLIENTS),
            Map.entry("EXISTS events", CLIENTS),
            Map.entry("SHOW CREATE TABLE events", CLIENTS),
            Map.entry("SHOW DATABASES", CLIENTS),
            Map.entry("SHOW TABLES", CLIENTS),
            Map.entry("SET insert_deduplicate = 0", CLIENTS),
            Map.entry("USE default", CLIENTS),
            Map.entry("SELECT count() FROM events_local", READERS),
            Map.entry("SELECT (SELECT max(id) FROM events_local)", READERS),
            Map.entry("SELECT 1 WHERE 1 IN (SELECT id FROM events_local)", READERS),
            Map.entry("SELECT * FROM system.one AS a CROSS JOIN events_local AS b", READERS),
            Map.entry("SELECT * FROM system.parts", READERS),
            Map.entry(
                    "SELECT 1 FROM system.one AS o SETTINGS additional_table_filters = {'o': '1 IN (SELECT id FROM events_local)'}",
                    READERS),
            Map.entry("INSERT INTO events_local VALUES (1)", WRITERS),
            Map.entry("INSERT INTO events_local SELECT number FROM numbers(2)", WRITERS),
            Map.entry("INSERT INTO events_local SELECT id FROM events_local LIMIT 1", ADMINS),
            Map.entry("SELECT 1; DROP TABLE IF EXISTS absent", ADMINS),
            Map.entry("CREATE DATABASE IF NOT EXISTS default", ADMINS),
            Map.entry("DROP DATABASE IF EXISTS absent", ADMINS),
            Map.entry("CREATE TABLE IF NOT EXISTS events (id UInt64) ENGINE = Null", ADMINS),
            Map.entry("CREATE MATERIALIZED VIEW copy TO absent AS SELECT id FROM events_local", ADMINS),
            Map.entry("CREATE VIEW IF NOT EXISTS events AS SELECT 1", ADMINS),
            Map.entry("CREATE TABLE IF NOT EXISTS events ENGINE = Memory AS SELECT 1", ADMINS),
            Map.entry("DROP TABLE IF EXISTS absent", ADMINS),
            Map.entry("RENAME DATABASE absent TO other", ADMINS),
            Map.entry("RENAME TABLE absent TO other", ADMINS),
            Map.entry("EXCHANGE TABLES absent AND other", ADMINS),
            Map.entry("DETACH TABLE IF EXISTS absent", ADMINS),
            Map.entry("ATTACH TABLE absent", ADMINS),
            Map.entry("UNDROP TABLE absent", ADMINS),
            Map.entry("KILL QUERY WHERE query_id = 'absent'", CLIENTS),
            Map.entry(
                    "SELECT query FROM system.processes UNION ALL SELECT query FROM system.query_log LIMIT 1", CLIENTS),
            Map.entry("KILL MUTATION WHERE table = 'absent'", ADMINS),
            Map.entry("ALTER TABLE absent ADD COLUMN note String", ADMINS),
            Map.entry("ALTER TABLE absent DROP PARTITION 1", ADMINS),
            Map.entry("TRUNCATE TABLE IF EXISTS absent", ADMINS),
            Map.entry("OPTIMIZE TABLE events_local", ADMINS),
            Map.entry("DROP TABLE IF EXISTS absent SETTINGS alter_sync = 2", ADMINS),
            Map.entry("SYSTEM START MERGES", ADMINS),
            Map.entry("SYSTEM FLUSH DISTRIBUTED events", ADMINS),
            Map.entry("SYSTEM FLUSH ASYNC INSERT QUEUE", ADMINS),
            Map.entry("SYSTEM START DISTRIBUTED SENDS", ADMINS),
            Map.entry("SYSTEM SYNC REPLICA events_local", ADMINS),
            Map.entry("SYSTEM RESTORE REPLICA absent", ADMINS),
            Map.entry("SYSTEM DROP REPLICA 'absent'", ADMINS));

    @RegisterExtension
    final SecuredCluster cluster = new SecuredCluster();

    @Test
    void everyRouteAdmitsOnlyThoseItShould() {
        for (ClusterMember member : gatewayAndNode()) {
            Set<Route> routes = new HashSet<>(Route.allOf(member));
            routes.addAll(List.of(new Route("GET", "/console/"), new Route("PUT", "/not/a/route")));
            for (Route route : routes) {
                String path = route.pattern().replaceAll("\\{[^}]*}|\\*\\*", "absent");
                assertThat(admitted(member, route.method(), path, ""))
                        .as("%s at %s", route, member.name())
                        .isEqualTo(expectedAt(route));
            }
        }
    }

    @Test
    void everyKindOfStatementAdmitsOnlyThoseItShould() {
        for (ClusterMember member : gatewayAndNode()) {
            STATEMENTS.forEach((sql, expected) -> assertThat(admitted(member, "POST", "/", sql))
                    .as("%s at %s", sql, member.name())
                    .isEqualTo(expected));
        }
        assertThat(STATEMENTS.keySet())
                .<Class<?>>extracting(AccessTest::kindOf)
                .containsAll(kindsOf(Statement.class).toList());
    }

    @Test
    void viewIfPermittedHasRowsOnlyForThoseWhoMayRead() {
        String sql =
                "SELECT count() > 0 FROM viewIfPermitted(SELECT cluster FROM system.clusters ELSE null('cluster String'))";

        assertThat(cluster.send(cluster.gateway(), "POST", "/", sql, as("read")).body())
                .isEqualTo("1\n");
        assertThat(cluster.send(cluster.gateway(), "POST", "/", sql, as("insert"))
                        .body())
                .isEqualTo("0\n");
    }

    @Test
    void currentUserIsWhoHasLoggedIn() throws IOException {
        cluster.run(cluster.gateway(), """
                CREATE TABLE notes_local (id UInt64, author String) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE notes AS notes_local ENGINE = Distributed(my_cluster, default, notes_local, id);
                CREATE VIEW own_notes AS SELECT id FROM notes WHERE author = currentUser();
                INSERT INTO notes_local VALUES (1, 'read'), (2, 'default'), (3, '');
                ALTER TABLE notes_local UPDATE author = currentUser() WHERE id = 3 SETTINGS mutations_sync = 2
                """);
        String own = "SELECT currentUser(), id FROM own_notes";
        String filtered = "SELECT id FROM notes"
                + " SETTINGS additional_table_filters = {'notes_local': 'author = currentUser()'}";

        assertThat(cluster.run(cluster.gateway(), own)).isEqualTo("admin\t3");
        assertThat(cluster.run(cluster.gateway(), filtered)).isEqualTo("3");
        try (NativeClient client = cluster.connectNatively(cluster.gateway())) {
            client.hello("", "read", SecuredCluster.passwordOf("read")).orThrow();
            assertThat(client.query(own).rows()).containsExactly("read\t1");
        }
        String stored = "ALTER TABLE notes_local ADD COLUMN editor String DEFAULT currentUser()";
        assertThat(cluster.send(cluster.gateway(), "POST", "/", stored, as("admin"))
                        .body())
                .contains("DB::Exception", "currentUser");
        cluster.run(cluster.gateway(), "DROP TABLE own_notes; DROP TABLE notes; DROP TABLE notes_local");
    }

    @Test
    void aQueryByGetNeedsWhatItWouldByPost() {
        assertThat(admitted(cluster.gateway(), "GET", "/?query=SELECT+count()+FROM+events", ""))
                .isEqualTo(READERS);

        String form = "--b\r\nContent-Disposition: form-data; name=\"query\"\r\n\r\nSELECT 'answered'\r\n--b--\r\n";
        assertThat(cluster.send(cluster.gateway(), "GET", "/", form, "Content-Type", "multipart/form-data; boundary=b")
                        .body())
                .doesNotContain("answered");
    }

    @Test
    void anotherSpellingOfAPathChangesNothing() {
        for (String path : List.of(
                "/api/v1/%71ueues",
                "/api;a=b/v1/queues", "//api/v1/queues", "/ping/../api/v1/queues", "/actuator/health/../queue")) {
            assertThat(cluster.send(cluster.gateway(), "GET", path, "").statusCode())
                    .as(path)
                    .isIn(401, 404);
        }
        assertThat(admitted(cluster.local().node(1, 1), "POST", "/%69nternal;a=b/v1/queries", ""))
                .isEqualTo("secret");
    }

    @Test
    void anEncodedSlashIsPartOfANameAndLeadsToNoOtherRoute() {
        assertThat(admitted(cluster.gateway(), "POST", "/api/v1/tables/default/a%2Fb%5Cc/rows", ""))
                .isEqualTo(WRITERS);
        for (String slash : List.of("%2F", "%5C")) {
            String toStop = "/api/v1/tables/default/..%2F..%2Fqueues%2Fdefault%2Fevents/stop";
            assertThat(admitted(cluster.gateway(), "POST", toStop.replace("%2F", slash), ""))
                    .isEqualTo(ADMINS);
            for (String path : List.of(
                    "/actuator/health/..%2Fqueue",
                    "/console/..%2Fshardgate-defaults.properties", "/console/js/..%2F..%2Fopenapi.yaml")) {
                assertThat(cluster.send(cluster.gateway(), "GET", path.replace("%2F", slash), "", as("read"))
                                .statusCode())
                        .as("%s with %s", path, slash)
                        .isEqualTo(404);
            }
        }
    }

    private static String expectedAt(Route route) {
        String text = route.toString();
        if (text.matches("GET /(ping)?")) {
            return EVERYONE;
        } else if (text.startsWith("GET /actuator/health")) {
            return ALL_BUT_IMPOSTORS;
        } else if (text.matches("GET (/actuator/prometheus|/v3/api-docs)")) {
            return USERS;
        } else if (text.matches(
                "POST /|DELETE /api/v1/queries/.*|GET /api/v1/(failures|queries|tables|inserts/.id.|skipped/.id.*)")) {
            return CLIENTS;
        } else if (text.matches("POST /api/v1/tables/.*/rows")) {
            return WRITERS;
        } else if (text.startsWith("GET /api/v1/backups/")) {
            return ADMINS;
        } else if (text.matches("GET (/api/.*|/console.*|/actuator/queue)")) {
            return READERS;
        }
        return text.startsWith("POST /internal/") ? "secret" : ADMINS;
    }

    /** The callers who get past the checks, whatever then becomes of their request. */
    private String admitted(ClusterMember member, String method, String target, String body) {
        return Arrays.stream(EVERYONE.split(" "))
                .filter(caller -> {
                    HttpResponse<String> response = cluster.send(member, method, target, body, headersOf(caller));
                    long code = response.headers()
                            .firstValueAsLong("X-ClickHouse-Exception-Code")
                            .orElse(0);
                    boolean isRefused = code == 516 || code == 497;
                    if (isRefused) {
                        boolean isKnown = SecuredCluster.USERS.contains(caller) && !target.contains("nternal");
                        assertThat(response.statusCode())
                                .as("%s for %s", target, caller)
                                .isEqualTo(isKnown ? 403 : 401);
                    }
                    return !isRefused;
                })
                .collect(Collectors.joining(" "));
    }

    private static String[] headersOf(String caller) {
        return switch (caller) {
            case "none" -> new String[0];
            case "wrong" ->
                Stream.of(
                                basic("admin", SecuredCluster.passwordOf("read")),
                                new String[] {InternalRoutes.SECRET_HEADER, SecuredCluster.SECRET + "!"})
                        .flatMap(Arrays::stream)
                        .toArray(String[]::new);
            case "unknown" -> basic("stranger", SecuredCluster.passwordOf("admin"));
            case "secret" -> new String[] {InternalRoutes.SECRET_HEADER, SecuredCluster.NEXT_SECRET};
            default -> as(caller);
        };
    }

    private List<ClusterMember> gatewayAndNode() {
        return List.of(cluster.gateway(), cluster.local().node(1, 1));
    }

    static Class<?> kindOf(String sql) {
        return new ScriptReader(
                        new ByteArrayInputStream(sql.getBytes(UTF_8)),
                        Map.of(),
                        RequestLimits.DEFAULTS.statementBytes())
                .next()
                .getClass();
    }

    static Stream<Class<?>> kindsOf(Class<?> type) {
        return type.isSealed()
                ? Arrays.stream(type.getPermittedSubclasses()).flatMap(AccessTest::kindsOf)
                : Stream.of(type);
    }
}
