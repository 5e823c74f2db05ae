package io.shardgate.e2e.delivery;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TcpProxy;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** A gateway in front of one ClickHouse server, behind a proxy that can lose an insert's answer. */
@Tag("slow")
class ClickHouseDeliveryTest {
    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    private TcpProxy proxy;
    private Producer server;
    private ClusterMember member;
    private Producer gateway;

    @BeforeEach
    void startGateway() throws IOException {
        server = cluster.shard(1);
        String window = " SETTINGS non_replicated_deduplication_window = 16";
        server.run("CREATE TABLE events (id UInt64, twice UInt64 DEFAULT id * 2) ENGINE = MergeTree"
                + " ORDER BY intDiv(100, id - 13)" + window);
        server.run("CREATE TABLE seen (id UInt64) ENGINE = MergeTree ORDER BY id" + window);
        server.run("CREATE MATERIALIZED VIEW copy TO seen AS SELECT id + throwIf(id = 66) AS id FROM events");
        proxy = new TcpProxy(cluster.server(1).url().getPort());
        member = cluster.newGateway("behind-proxy")
                .with("shardgate.clickhouse.urls", "http://" + proxy.address())
                .with("shardgate.clickhouse.cluster", "");
        member.start();
        gateway = Producer.of(member, cluster.database());
    }

    @AfterEach
    void closeProxy() throws IOException {
        if (proxy != null) {
            proxy.close();
        }
    }

    /** One gateway serves all steps, since starting it takes longer than they do. */
    @Test
    void storesEachBatchOnceOrHoldsIt() {
        resendsWithinTheWindowAfterAServersCrash();
        findsABatchInDoubtOnceItHasLeftTheWindow();
        parksOnlyThePieceThatTheTableRefuses();
        completesABatchThatAViewRefused();
        parksAValueThatWouldHoldUpItsQueue();
        completesABatchWithTooManyPartitionsForAView();
        assertThat(ids("events")).isEqualTo("[1,2,3,4,12,14,65,66]");
        assertThat(ids("seen")).isEqualTo("[1,2,3,4,12,14,65,66]");
    }

    private void resendsWithinTheWindowAfterAServersCrash() {
        insertAndLoseAnswer("{\"id\": 1}", 1);
        cluster.server(1).kill();
        cluster.server(1).start();
        proxy.mend();
        await().ignoreExceptions().untilAsserted(this::flush);
        assertThat(ids("seen")).isEqualTo("[1]");
        // The gateway cannot tell a restart just before a batch from one during it.
        await().until(() -> server.run("SELECT uptime() > 3").equals("1"));
    }

    private void findsABatchInDoubtOnceItHasLeftTheWindow() {
        String receipt = insertAndLoseAnswer("{\"id\": 2}\n{\"id\": 3, \"twice\": 0}", 3);
        for (int id = 100; id < 116; id++) {
            server.run("INSERT INTO events (id) VALUES (" + id + ")");
        }
        proxy.mend();
        await().until(() -> gateway.get(receipt).get("state").asString().equals("in_doubt"));
        member.close();
        member.start();
        assertThat(gateway.get(receipt).get("state").asString()).isEqualTo("in_doubt");
        gateway.inForeground().run("INSERT INTO events (id) VALUES (4)");

        JsonNode batch = onlyParked();
        String route = "/api/v1/parked/" + batch.get("id").asString();
        assertThat(batch.get("state").asString()).isEqualTo("in_doubt");
        assertThat(batch.get("reason").asString()).contains("its dedup window holds 16");
        assertThat(gateway.get("/api/v1/queues").get(0).get("inDoubtFiles").asInt())
                .isEqualTo(1);
        assertThat(gateway.call("GET", route + "/rows?format=CSV").body()).isEqualTo("2,\\N\n3,0\n");
        assertThatThrownBy(this::flush).hasMessageContaining("in doubt");

        assertThat(gateway.call("POST", route + "/stored").statusCode()).isEqualTo(204);
        assertThat(gateway.get(receipt).get("state").asString()).isEqualTo("stored");
    }

    private void parksOnlyThePieceThatTheTableRefuses() {
        gateway.call("POST", "/api/v1/queues/{db}/events/stop");
        List.of(12, 13, 14).forEach(id -> gateway.run("INSERT INTO events (id) VALUES (" + id + ")"));
        assertThatThrownBy(this::flush).hasMessageContaining("Division by zero");
        gateway.call("DELETE", "/api/v1/parked/" + onlyParked().get("id").asString());
    }

    private void completesABatchThatAViewRefused() {
        List.of(65, 66).forEach(id -> gateway.run("INSERT INTO events (id) VALUES (" + id + ")"));
        assertThatThrownBy(this::flush).hasMessageContaining("while pushing to view");
        assertThat(onlyParked().get("rows").asInt()).isEqualTo(2);
        server.run("ALTER TABLE copy MODIFY QUERY SELECT id FROM events");
        flush();
    }

    private void parksAValueThatWouldHoldUpItsQueue() {
        server.run("CREATE TABLE signed (id UInt64, sign Int8, text String, n UInt32 MATERIALIZED text)"
                + " ENGINE = CollapsingMergeTree(sign) PARTITION BY id ORDER BY id SETTINGS "
                + ClickHouseCluster.WINDOW);
        queue("signed", List.of("(1, 1, '1')", "(2, 0, '2')", "(3, 1, '')", "(4, 1, '4')"));
        assertThat(gateway.call("POST", "/api/v1/queues/{db}/signed/flush").statusCode())
                .isNotEqualTo(204);
        assertThat(gateway.get("/api/v1/parked")).hasSize(2);
        assertThat(ids("signed")).isEqualTo("[1,4]");
    }

    private void completesABatchWithTooManyPartitionsForAView() {
        String window = " SETTINGS " + ClickHouseCluster.WINDOW;
        server.run("CREATE TABLE whole (id UInt64) ENGINE = MergeTree ORDER BY id" + window);
        server.run("CREATE TABLE spread (id UInt64) ENGINE = MergeTree PARTITION BY id ORDER BY id" + window);
        server.run("CREATE MATERIALIZED VIEW spreading TO spread AS SELECT id FROM whole");
        queue("whole", List.of(valuesFrom(0), valuesFrom(51)));
        SqlClient.checked(gateway.call("POST", "/api/v1/queues/{db}/whole/flush"));
        assertThat(List.of(server.count("whole"), server.count("spread"))).containsOnly(102L);
    }

    private static String valuesFrom(int first) {
        return IntStream.range(first, first + 51).mapToObj(id -> "(" + id + ")").collect(joining(", "));
    }

    /** Makes the inserts wait, so that they go in one batch. */
    private void queue(String table, List<String> inserts) {
        await().ignoreExceptions()
                .untilAsserted(() -> SqlClient.checked(gateway.call("POST", "/api/v1/queues/{db}/" + table + "/stop")));
        inserts.forEach(values -> gateway.run("INSERT INTO " + table + " VALUES " + values));
    }

    /** Returns the route of the insert's receipt, once the view has this many rows. */
    private String insertAndLoseAnswer(String rows, int total) {
        proxy.lose(TcpProxy.Loss.REPLY, "insert_deduplication_token=");
        String id = Producer.json(gateway.postRows("events", rows)).get("id").asString();
        await().until(() -> server.count("seen") == total);
        return "/api/v1/inserts/" + id;
    }

    private void flush() {
        SqlClient.checked(gateway.call("POST", "/api/v1/queues/{db}/events/flush"));
    }

    private JsonNode onlyParked() {
        JsonNode parked = gateway.get("/api/v1/parked");
        assertThat(parked).hasSize(1);
        return parked.get(0);
    }

    private String ids(String table) {
        return server.run("SELECT arraySort(groupArray(id)) FROM " + table + " WHERE id < 100");
    }
}
