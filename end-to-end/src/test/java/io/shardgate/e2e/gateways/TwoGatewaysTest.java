package io.shardgate.e2e.gateways;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.GatewayReport;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.gateway.peers.ZooKeeperGatewayDirectory;
import io.shardgate.io.DataFolder;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Two gateways behind a round-robin proxy, so two requests in a row reach one gateway each. */
@Tag("slow")
class TwoGatewaysTest {
    private static LocalCluster cluster;
    private static ClusterMember first;
    private static ClusterMember second;
    private static RoundRobinProxy proxy;
    private static int databases;

    private Producer any;

    @BeforeAll
    static void start(@TempDir Path root) throws IOException {
        cluster = new LocalCluster(
                        root,
                        new LocalCluster.Shape(1, 1),
                        0,
                        Map.of("shardgate.security.cluster-secret", "the-secret-of-two-gateways"))
                .start();
        first = cluster.gateway();
        second = cluster.gateway("second").start();
        proxy = new RoundRobinProxy(List.of(first, second));
    }

    @AfterAll
    static void stop() throws IOException {
        proxy.close();
        cluster.close();
    }

    @BeforeEach
    void createTables() {
        any = new Producer(proxy::url, "test" + ++databases, Map.of());
        new SqlClient(proxy.url()).run("CREATE DATABASE " + any.database());
        IdTable.create(any);
    }

    @Test
    void followsReceiptsAndFlushesAcrossARestart() {
        List<String> stored = insertAtEach("{\"id\":1}");
        any.run("SYSTEM FLUSH DISTRIBUTED events");
        assertThat(any.count("events")).isEqualTo(2);
        assertStates(stored, "stored");

        any.run("SYSTEM STOP DISTRIBUTED SENDS events");
        List<String> queued = insertAtEach("{\"id\":2}");
        second.close();
        second.start();

        assertStates(stored, "stored");
        assertStates(queued, "queued");
        assertThat(
                        any.run(
                                "SELECT uniqExact(gateway), sum(data_files), min(is_blocked) FROM system.distribution_queue WHERE database = '{db}'"))
                .isEqualTo("2\t2\t1");
        assertThat(Producer.json(any.call("POST", "/api/v1/queues/{db}/events/flush"))
                        .findValuesAsString("gateway"))
                .containsExactlyInAnyOrder(nameOf(first), nameOf(second));
        assertThat(any.count("events")).isEqualTo(4);
        assertStates(queued, "stored");

        String neverIssued = stored.get(0).replaceFirst("/[0-9a-f]{8}-", "/00000000-");
        for (String route : List.of(neverIssued, neverIssued, "/api/v1/inserts/" + new UUID(1, 2))) {
            assertThat(any.call("GET", route).statusCode()).isEqualTo(404);
        }
    }

    @Test
    void findsAndReplaysParkedPieces() {
        any.run("DROP TABLE events_local SYNC");
        any.run(
                "CREATE TABLE events_local (id UInt64) ENGINE = MergeTree ORDER BY id; SYSTEM STOP DISTRIBUTED SENDS events");
        List<String> receipts = insertAtEach("{\"id\":7}");
        any.run("DROP TABLE events_local SYNC; CREATE TABLE events_local (id UInt64) ENGINE = MergeTree ORDER BY id");
        assertThat(any.refusalOf("SYSTEM FLUSH DISTRIBUTED events"))
                .hasMessageContainingAll(nameOf(first), nameOf(second), "stay parked");

        JsonNode pieces = any.get("/api/v1/parked");
        assertThat(pieces.findValuesAsString("gateway")).containsExactlyInAnyOrder(nameOf(first), nameOf(second));
        for (int turn = 0; turn < 2; turn++) {
            assertThat(any.call(
                                    "GET",
                                    "/api/v1/parked/" + pieces.get(0).get("id").asString() + "/rows")
                            .body())
                    .isEqualTo("{\"id\":7}\n");
        }
        assertStates(receipts, "parked");

        assertThat(any.call("POST", "/api/v1/parked/replay").body()).isEqualTo("{\"landed\":2,\"stillParked\":0}");
        assertThat(any.count("events")).isEqualTo(2);
        assertStates(receipts, "stored");
    }

    @Test
    void groupsPagesAndDiscardsParkedPieces() {
        any.run("ALTER TABLE events ADD COLUMN ratio Float64");
        List<String> receipts = new ArrayList<>(insertAtEach("{\"id\":1,\"ratio\":\"nan\"}"));
        receipts.addAll(insertAtEach("{\"id\":2,\"ratio\":\"-inf\"}"));
        any.refusalOf("SYSTEM FLUSH DISTRIBUTED events");

        JsonNode groups = any.get("/api/v1/parked/groups");
        assertThat(groups).hasSize(1).isEqualTo(any.get("/api/v1/overview").get("parkedGroups"));
        assertThat(groups.get(0).get("pieces").asInt()).isEqualTo(4);
        String group = "/api/v1/parked?group=" + groups.get(0).get("key").asString();
        HttpResponse<String> page = any.call("GET", group + "&offset=1&limit=2");
        assertThat(page.headers().firstValue("X-Total-Count")).hasValue("4");
        assertThat(Producer.json(page).findValuesAsString("id"))
                .isEqualTo(any.get(group).findValuesAsString("id").subList(1, 3));
        String oldest = "/api/v1/parked/" + any.get(group).get(0).get("id").asString();
        assertThat(any.call("GET", oldest + "/rows").body()).isEqualTo("{\"id\":1,\"ratio\":\"nan\"}\n");

        assertThat(any.call("DELETE", oldest).statusCode()).isEqualTo(204);
        assertThat(any.call("DELETE", oldest).statusCode()).isEqualTo(404);
        assertThat(any.call("DELETE", group).statusCode()).isEqualTo(400);
        assertThat(any.call("DELETE", group + "&until=2000-01-01T00:00:00Z").body())
                .contains("\"discarded\":0");
        assertThat(any.call(
                                "DELETE",
                                group + "&until="
                                        + groups.get(0).get("lastRefusedAt").asString())
                        .body())
                .isEqualTo("{\"discarded\":3,\"rows\":3,\"kept\":0,\"reason\":\"\"}");
        assertThat(any.get("/api/v1/parked")).isEmpty();
        assertStates(receipts, "discarded");
    }

    @Test
    void namesAGatewayThatIsDownWithRowsAndItHearsOfAStopLater() {
        Producer atSecond = Producer.of(second, any.database());
        any.run("SYSTEM STOP DISTRIBUTED SENDS");
        String receipt = locationOf(atSecond.postRows("events", "{\"id\":1}"));
        String name = nameOf(second);
        second.close();

        assertThat(any.refusalOf("SYSTEM FLUSH DISTRIBUTED events"))
                .hasMessageContaining("Gateway " + name + " does not answer");
        assertThat(any.refusalOf("SELECT count() FROM system.distribution_queue"))
                .hasMessageContaining(name);
        for (String route : List.of(receipt, "/api/v1/queues", "/api/v1/parked", "/api/v1/kafka/consumers")) {
            HttpResponse<String> refusal = any.call("GET", route);
            assertThat(refusal.statusCode()).as(route).isEqualTo(503);
            assertThat(refusal.body()).contains(name);
        }
        assertThat(any.get("/api/v1/parked?skipUnavailable=true")).isEmpty();
        assertThat(
                        any.number(
                                "SELECT count() FROM system.distribution_queue WHERE database = '{db}' SETTINGS skip_unavailable_shards = 1"))
                .isZero();
        assertThat(any.get("/api/v1/overview").get("gateways").toString())
                .contains("Gateway " + name + " does not answer");

        any.with("skip_unavailable_shards", 1).run("SYSTEM START DISTRIBUTED SENDS");
        assertThat(any.refusalOf("SYSTEM STOP DISTRIBUTED SENDS events"))
                .hasMessageContainingAll("Sends are stopped", name);
        second.start();

        assertThat(atSecond.get("/actuator/queue").get("destinations").findValuesAsString("isBlocked"))
                .containsExactly("true");
        assertStates(List.of(receipt), "queued");
        any.run("SYSTEM START DISTRIBUTED SENDS events");
        IdTable.awaitDrained(any);
        assertThat(any.count("events")).isEqualTo(1);
    }

    @Test
    void aGatewayThatLeftWithEmptyQueuesFailsNothing() {
        any.run("SYSTEM STOP DISTRIBUTED SENDS events");
        assertThat(any.get("/api/v1/overview").get("tables").toString())
                .contains("{\"database\":\"" + any.database() + "\",\"table\":\"events\",\"isBlocked\":true}");
        any.run("SYSTEM START DISTRIBUTED SENDS events");
        String receipt = locationOf(Producer.of(second, any.database()).postRows("events", "{\"id\":1}"));
        second.close();

        any.run("SYSTEM FLUSH DISTRIBUTED events; SELECT * FROM system.kafka_consumers");
        assertThat(any.get("/api/v1/overview").get("gateways")).hasSize(1);
        assertThat(any.call("GET", receipt).body()).contains("has shut down with empty queues");
        second.start();
        assertStates(List.of(receipt), "stored");
    }

    @Test
    void aDiscardOfSkippedRowsNamesAGatewayThatLeftWithSome() {
        String skipped = "/api/v1/skipped?database={db}&table=events";
        SqlClient.checked(Producer.of(second, any.database())
                .with("input_format_allow_errors_num", 1)
                .postRows("events", "oops"));
        String name = nameOf(second);
        second.close();
        JsonNode without = Producer.json(any.call("DELETE", skipped));
        second.start();
        await().until(() ->
                first.bean(Gateways.class).answers(second.bean(DataFolder.class).id()));
        JsonNode with = Producer.json(any.call("DELETE", skipped));

        assertThat(without.get("silentGateways").findValuesAsString("name")).containsExactly(name);
        assertThat(with.get("silentGateways")).isEmpty();
        assertThat(with.get("rows").asInt()).isEqualTo(1);
    }

    @Test
    void namesAGatewayThatHangsOrRunsAnOlderReleaseUntilItIsGivenUp() throws IOException {
        Producer atFirst = Producer.of(first, any.database());
        UUID older = UUID.randomUUID();
        UUID hanging = UUID.randomUUID();
        // The kernel accepts the connections, and nothing ever reads them.
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                ZooKeeperGatewayDirectory directory = new ZooKeeperGatewayDirectory(
                        first.bean(ZnodeStore.class),
                        hanging,
                        first.folder().resolveSibling("hanging.json"),
                        () -> false,
                        Clock.systemUTC(),
                        first.bean(Scheduler.class))) {
            String name = "127.0.0.1:" + silent.getLocalPort();
            directory.announce("http://" + name);
            first.bean(GatewayRegistry.class).publish(GatewayReport.first(older, "of an older release", 1));
            await().until(() -> first.bean(Gateways.class).others().size() == 3);

            assertThat(atFirst.get("/api/v1/overview").get("gateways").toString())
                    .contains(name + " does not answer", "older release");
            assertThat(atFirst.refusalOf("SYSTEM FLUSH DISTRIBUTED events"))
                    .hasMessageContainingAll(name + " does not answer", older + " does not answer", "older release");
        }
        for (UUID gone : List.of(older, hanging)) {
            assertThat(atFirst.call("DELETE", "/api/v1/cluster/gateways/" + gone)
                            .statusCode())
                    .isEqualTo(204);
        }
        atFirst.run("SYSTEM FLUSH DISTRIBUTED events");
        assertThat(atFirst.call(
                                "DELETE",
                                "/api/v1/cluster/gateways/"
                                        + second.bean(DataFolder.class).id())
                        .statusCode())
                .isEqualTo(409);
    }

    /** Inserts once at each gateway, and returns the receipts' locations. */
    private List<String> insertAtEach(String rows) {
        return List.of(locationOf(any.postRows("events", rows)), locationOf(any.postRows("events", rows)));
    }

    /** Asks each gateway for each receipt. */
    private void assertStates(List<String> locations, String state) {
        for (String location : locations) {
            for (int turn = 0; turn < 2; turn++) {
                JsonNode receipt = any.get(location);
                assertThat(receipt.path("state").asString(""))
                        .as(receipt.toString())
                        .isEqualTo(state);
            }
        }
    }

    private static String locationOf(HttpResponse<String> answer) {
        return SqlClient.checked(answer).headers().firstValue("Location").orElseThrow();
    }

    private static String nameOf(ClusterMember gateway) {
        return gateway.url().getAuthority();
    }
}
