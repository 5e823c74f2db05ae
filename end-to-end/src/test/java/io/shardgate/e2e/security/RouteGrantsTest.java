package io.shardgate.e2e.security;

import static io.shardgate.e2e.security.SecuredCluster.as;
import static io.shardgate.e2e.security.TwoTeams.SECRETS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.Route;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.local.ClusterMember;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An admin of some tables tries every route that the apps have, and learns nothing of the other tables. */
@Tag("slow")
class RouteGrantsTest {
    /** These show an admin of all tables something of both teams. */
    private static final List<String> LISTS = List.of(
            "/api/v1/tables",
            "/api/v1/queues",
            "/api/v1/parked",
            "/api/v1/parked/groups",
            "/api/v1/skipped",
            "/api/v1/skipped/tables",
            "/api/v1/overview");

    /** The other routes that do not refuse a limited user outright. */
    private static final Set<String> OPEN = Set.of(
            "GET /",
            "POST /",
            "GET /ping",
            "GET /v3/api-docs",
            "GET /actuator/health",
            "GET /actuator/health/**",
            "GET /api/v1/cluster",
            "GET /api/v1/failures",
            "GET /api/v1/queries",
            "DELETE /api/v1/queries/{processId}",
            "GET /api/v1/inserts/{id}",
            "GET /api/v1/kafka/consumers",
            "POST /api/v1/parked/replay",
            "GET /api/v1/parked/{id}/rows",
            "POST /api/v1/parked/{id}/resend",
            "POST /api/v1/parked/{id}/stored",
            "DELETE /api/v1/parked/{id}",
            "DELETE /api/v1/parked",
            "GET /api/v1/skipped/{id}",
            "GET /api/v1/skipped/{id}/rows",
            "GET /api/v1/skipped/{id}/reasons",
            "DELETE /api/v1/skipped/{id}",
            "DELETE /api/v1/skipped");

    /** Two answers of these differ by their time, or list the caller's own earlier requests. */
    private static final Set<String> CHANGING = Set.of("/api/v1/overview", "/api/v1/queues", "/api/v1/failures");

    @Order(1)
    @RegisterExtension
    final SecuredCluster cluster = new SecuredCluster();

    @Order(2)
    @RegisterExtension
    final TwoTeams teams = new TwoTeams(cluster);

    @Test
    void everyRouteAnswersAlikeWhetherOrNotTheOtherTeamHasWhatIsAskedFor() {
        TwoTeams.Leftovers covert = teams.leaveTracesOf("covert", "classified");
        for (ClusterMember member : teams.gatewayAndNode()) {
            for (Route route : Route.allOf(member)) {
                String unrelated = answer(member, "watcher", route, pathOf(route, "absent", unused(covert.receipt())));
                assertThat(unrelated).as("%s", route).doesNotContain(SECRETS);
                boolean isOpen = OPEN.contains(route.toString())
                        || (route.method().equals("GET") && LISTS.contains(route.pattern()));
                assertThat(unrelated.matches("(?s)40[13] .*"))
                        .as("%s is refused: %s", route, unrelated)
                        .isEqualTo(!isOpen);

                for (String id : route.pattern().contains("{id}") ? covert.ids() : List.of(covert.group())) {
                    if (!CHANGING.contains(route.pattern())) {
                        assertThat(ask(member, route, "covert", id)
                                        .replaceAll("covert(?=[./]t\\b)", "absent")
                                        .replace(id, unused(id)))
                                .as("%s", route)
                                .isEqualTo(ask(member, route, "absent", unused(id)));
                    }
                }
            }
        }
        for (String path : covert.paths()) {
            assertThat(teams.call("admin", "GET", path).statusCode()).as(path).isEqualTo(200);
        }
        for (String path : Stream.concat(
                        LISTS.stream(), Stream.of("/actuator/health", "/actuator/prometheus", "/actuator/queue"))
                .toList()) {
            assertThat(teams.call("admin", "GET", path).body()).as(path).contains("covert");
        }
    }

    @Test
    void aTeamSeesAndManagesItsOwnRows() {
        teams.leaveTracesOf("covert", "classified");
        TwoTeams.Leftovers own = teams.leaveTracesOf("own", "plain");
        for (String path : LISTS) {
            assertThat(teams.call("watcher", "GET", path).body())
                    .as(path)
                    .contains("\"own\"")
                    .doesNotContain(SECRETS);
        }
        for (String path : own.paths()) {
            assertThat(teams.call("watcher", "GET", path).statusCode()).as(path).isEqualTo(200);
        }
        assertThat(teams.call("watcher", "GET", "/console/").statusCode()).isEqualTo(200);
        assertThat(teams.call("watcher", "POST", "/api/v1/queues/own/t/start").statusCode())
                .isEqualTo(200);

        assertThat(Producer.json(teams.call("watcher", "POST", "/api/v1/parked/replay"))
                        .toString())
                .isEqualTo("{\"landed\":0,\"stillParked\":1}");
        assertThat(teams.call("watcher", "DELETE", "/api/v1/parked/" + own.parked())
                        .statusCode())
                .isEqualTo(204);
    }

    @Test
    void aFailingViewOfTheOtherTeamIsNotNamed() {
        teams.asAdmin("""
                CREATE TABLE covert.checked (salary UInt64, CONSTRAINT classified CHECK salary < 7)
                ENGINE = ReplicatedMergeTree ORDER BY salary SETTINGS parts_to_throw_insert = 1;
                CREATE MATERIALIZED VIEW covert.audit TO covert.checked AS SELECT id AS salary FROM own.t_local
                """);
        String receipt = teams.insert("watcher", "own/t", "7,a", "")
                .headers()
                .firstValue("Location")
                .orElseThrow();
        List<HttpResponse<String>> answers = new ArrayList<>(List.of(
                teams.send("watcher", "SYSTEM FLUSH DISTRIBUTED own.t"),
                teams.call("watcher", "POST", "/api/v1/queues/own/t/flush"),
                teams.call("watcher", "POST", "/api/v1/queues/own/t/start"),
                teams.insert("watcher", "own/t", "8,a", "?distributed_foreground_insert=1"),
                teams.send("watcher", "INSERT INTO own.t_local VALUES (9, 'a')"),
                teams.send("watcher", "SELECT * FROM system.distribution_queue"),
                teams.send("watcher", "SELECT exception FROM system.query_log")));
        Stream.of("queues", "parked", "parked/groups", "overview", "failures")
                .forEach(list -> answers.add(teams.call("watcher", "GET", "/api/v1/" + list)));
        answers.add(teams.call("watcher", "GET", receipt));
        assertThat(teams.call("admin", "GET", receipt).body()).contains("covert.audit", "classified");

        teams.run("watcher", "INSERT INTO own.t_local VALUES (3, 'a')");
        HttpResponse<String> ofTarget = teams.send("watcher", "INSERT INTO own.t_local VALUES (4, 'a')");
        assertThat(ofTarget.body()).contains("TOO_MANY_PARTS");
        answers.add(ofTarget);

        assertThat(answers)
                .allSatisfy(answer -> assertThat(answer.body())
                        .contains("A materialized view failed")
                        .doesNotContain(SECRETS));
    }

    @Test
    void aSecondGatewayAppliesTheCallersGrantsToWhatItFetches() {
        TwoTeams.Leftovers covert = teams.leaveTracesOf("covert", "classified");
        TwoTeams.Leftovers own = teams.leaveTracesOf("own", "plain");
        try (ClusterMember second = cluster.local().gateway("second").start()) {
            await().until(() -> second.bean(Gateways.class).others().size() == 1);
            for (String path :
                    Stream.concat(LISTS.stream(), own.paths().stream()).toList()) {
                assertThat(answer(second, "watcher", "GET", path, ""))
                        .as(path)
                        .startsWith("200")
                        .containsAnyOf("own", "plain")
                        .doesNotContain(SECRETS);
            }
            for (String path : covert.paths()) {
                assertThat(answer(second, "watcher", "GET", path, ""))
                        .startsWith("404")
                        .doesNotContain(SECRETS);
                assertThat(answer(second, "admin", "GET", path, "")).startsWith("200");
            }
            for (String path : List.of("/api/v1/parked/" + covert.parked(), "/api/v1/skipped/" + covert.skipped())) {
                assertThat(answer(second, "watcher", "DELETE", path, "")).startsWith("404");
            }
            assertThat(answer(second, "watcher", "GET", "/api/v1/failures", "")).doesNotContain(SECRETS);
            for (String table : List.of("distribution_queue", "query_log")) {
                String sql = "SELECT * FROM system." + table;
                assertThat(answer(second, "watcher", "POST", "/", sql))
                        .startsWith("200")
                        .doesNotContain(SECRETS);
                assertThat(answer(second, "admin", "POST", "/", sql)).contains("covert");
            }
        }
    }

    private String ask(ClusterMember member, Route route, String database, String id) {
        String query = "?database=" + database + "&table=t&group=" + id + "&until=2100-01-01T00:00:00Z";
        return answer(member, "prober", route, pathOf(route, database, id) + query);
    }

    private String answer(ClusterMember member, String user, Route route, String target) {
        return answer(member, user, route.method(), target, "");
    }

    private String answer(ClusterMember member, String user, String method, String target, String body) {
        HttpResponse<String> response = cluster.send(member, method, target, body, as(user));
        return response.statusCode() + " " + response.body();
    }

    private static String pathOf(Route route, String database, String id) {
        return route.pattern()
                .replace("{database}", database)
                .replace("{table}", "t")
                .replace("**", "queue")
                .replaceAll("\\{[^}]*}", id);
    }

    /** Returns an ID of the same form that nothing has. */
    private static String unused(String id) {
        return id.substring(0, id.length() - 4) + (id.endsWith("1234") ? "4321" : "1234");
    }
}
