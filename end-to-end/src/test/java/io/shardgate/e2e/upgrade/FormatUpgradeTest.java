package io.shardgate.e2e.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.FastClock;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cluster in which one process still runs the older release, as far as its sign of life tells. */
class FormatUpgradeTest {
    private static final UUID OLD = new UUID(0, 1);
    private static final String OLD_SIGN =
            "{\"format\":1,\"content\":{\"member\":\"gateway " + OLD + "\",\"schemaVersion\":1000}}";

    private static final String SUMS_INSERT =
            "INSERT INTO sums SETTINGS deduplicate_blocks_in_dependent_materialized_views = 1 VALUES ";
    private static final String BINARY_INSERT = "INSERT INTO events (id, tags) SELECT 2, ['a', unhex('FF')]";

    @TempDir
    Path root;

    @Test
    void keepsFormat1UntilThatIsGivenUpAndThenKnowsItsRetries() throws IOException {
        FastClock clock = new FastClock();
        try (LocalCluster cluster = new LocalCluster(root, new LocalCluster.Shape(1, 1), 0, Map.of())) {
            cluster.zooKeeper().start();
            try (CuratorZnodeStore old =
                    new CuratorZnodeStore(cluster.zooKeeper().address(), Duration.ofSeconds(30), "", "my_cluster")) {
                await().until(old::isConnected);
                old.ensurePath("/live");
                old.commit(old.createEphemeral("/live/" + OLD, OLD_SIGN.getBytes(UTF_8)));
                cluster.node(1, 1).with(Clock.class, clock).start();
                Producer gateway = Producer.of(
                                cluster.gateway().with(Clock.class, clock).start(), "default")
                        .inForeground();
                EventsTable.create(gateway, "id UInt64, at DateTime DEFAULT now(), tags Array(String)");
                gateway.run("INSERT INTO events (id) VALUES (1)");
                Producer node = Producer.of(cluster.node(1, 1), "default");
                node.run("CREATE TABLE sums (k UInt8, v UInt8) ENGINE = ReplicatedSummingMergeTree ORDER BY k");
                node.run(
                        "CREATE MATERIALIZED VIEW copies ENGINE = ReplicatedMergeTree ORDER BY k AS SELECT * FROM sums");
                node.run(SUMS_INSERT + "(1, 1), (1, 1)");

                assertThat(gateway.get("/api/v1/cluster").path("format").asInt())
                        .isEqualTo(1);
                assertThat(gateway.get("/actuator/health").toString())
                        .contains("until these run this release: gateway " + OLD);
                assertThat(gateway.refusalOf(
                                "ALTER TABLE events_local MODIFY SETTING replicated_deduplication_window = 20000000"))
                        .hasMessageContaining("until every process has been upgraded");
                assertThat(gateway.refusalOf(BINARY_INSERT))
                        .hasMessageContainingAll("'\\xFF' for column tags", "until every process has been upgraded");
                gateway.run("ALTER TABLE events_local ADD COLUMN raw String DEFAULT if(id = 3, unhex('80'), '')");
                assertThat(gateway.refusalOf("INSERT INTO events (id) VALUES (3)"))
                        .as("a default that only the node fills")
                        .hasMessageContaining("for column raw");
                for (String entry : old.children("/shards/1/log", null)) {
                    assertThat(old.read("/shards/1/log/" + entry).orElseThrow().data()[0])
                            .isEqualTo((byte) 1);
                }
            }

            Producer gateway = Producer.of(cluster.gateway(), "default").inForeground();
            await().until(() -> gateway.get("/actuator/health").toString().contains(OLD + ", which is down"));
            assertThat(gateway.call("DELETE", "/api/v1/cluster/gateways/" + OLD).statusCode())
                    .isEqualTo(204);
            await().until(() -> gateway.get("/api/v1/cluster").path("format").asInt() == 2);
            gateway.run("INSERT INTO events (id) VALUES (1)");
            assertThat(gateway.count("events")).isEqualTo(1);

            Producer node = Producer.of(cluster.node(1, 1), "default");
            node.run(SUMS_INSERT + "(1, 1), (1, 1)");
            assertThat(node.count("copies"))
                    .as("a retry of rows that collapsed")
                    .isEqualTo(2);
            assertThat(node.count("sums")).isEqualTo(1);
            node.run(SUMS_INSERT + "(2, 2)");
            node.run(SUMS_INSERT + "(2, 1), (2, 1)");
            assertThat(node.count("copies")).as("other rows with the same sum").isEqualTo(5);
            assertThat(node.count("sums FINAL WHERE k = 2 AND v = 4")).isEqualTo(1);

            clock.advance(Duration.ofHours(2));
            gateway.run("INSERT INTO events (id) VALUES (1)");
            assertThat(gateway.count("events"))
                    .as("so much later, it is a repeat")
                    .isEqualTo(2);
            gateway.run(BINARY_INSERT);
            assertThat(gateway.count("events")).isEqualTo(3);
        }
    }
}
