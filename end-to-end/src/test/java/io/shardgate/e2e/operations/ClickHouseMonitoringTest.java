package io.shardgate.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.ClickHouseProcess;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.local.ClusterMember;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** What a gateway in front of ClickHouse says about itself and its shards. */
@Tag("slow")
class ClickHouseMonitoringTest {
    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    @Test
    void reportsClickHouseAndStaysReadyWithoutIt() {
        cluster.createTables("events", "id UInt64", "id");
        cluster.onEachServer("CREATE TABLE windowless (id UInt64) ENGINE = MergeTree ORDER BY id");
        ClusterMember member = cluster.newGateway("watched")
                .with("shardgate.metrics.refresh", "100ms")
                .start();
        Producer gateway = Producer.of(member, cluster.database());

        gateway.inForeground().withToken("a").run("INSERT INTO events VALUES (0), (1), (2)");
        gateway.inForeground().withToken("a").run("INSERT INTO events VALUES (0), (1), (2)");

        assertThat(member.beans(ZnodeStore.class)).isEmpty();
        assertThat(gateway.get("/actuator/health").required("components").propertyNames())
                .contains("clickHouse", "inserts")
                .doesNotContain("zooKeeper", "clock", "upgrade", "definition", "gateways");
        await().untilAsserted(() -> assertThat(metricsOf(gateway))
                .contains(
                        "shardgate_delivered_rows_total{outcome=\"stored\"} 3.0",
                        "shardgate_delivered_rows_total{outcome=\"duplicate\"} 3.0",
                        "shardgate_unsettled_age_seconds 0.0",
                        "shardgate_healthy{component=\"clickHouse\"} 1.0",
                        "shard=\"3\"} 1.0")
                .doesNotContain("clock_skew"));
        assertThat(gateway.get("/api/v1/cluster").required("backEnd").asString())
                .isEqualTo("clickhouse");
        assertThat(table(gateway, "events_local").required("engine").asString()).isEqualTo("MergeTree");
        assertThat(table(gateway, "events").required("refusal").isNull()).isTrue();
        assertThat(table(gateway, "windowless").required("refusal").asString()).contains("ALTER TABLE");

        cluster.servers().forEach(ClickHouseProcess::kill);
        member.close();
        member.start();

        gateway.run("INSERT INTO events VALUES (3), (4), (5)");
        assertThat(gateway.call("GET", "/actuator/health/readiness").statusCode())
                .isEqualTo(200);
        assertThat(gateway.get("/actuator/health")
                        .at("/components/clickHouse/status")
                        .asString())
                .isEqualTo("DEGRADED");
        await().untilAsserted(() ->
                assertThat(metricsOf(gateway)).containsPattern("shardgate_replica_alive.*shard=\"3\"} 0.0"));
    }

    @Test
    void aGatewayThatHasNeverReadTheTablesSaysWhyAndHidesItsPassword() {
        ClusterMember member = cluster.newGateway("refused").with("shardgate.clickhouse.password", "hunter2");
        member.launch();
        Producer gateway = Producer.of(member, cluster.database());

        assertThat(gateway.call("GET", "/actuator/health/readiness").statusCode())
                .isEqualTo(503);
        assertThat(gateway.call("GET", "/actuator/health").body())
                .contains("has never read ClickHouse's shards and tables", "516")
                .doesNotContain("hunter2");
        assertThat(gateway.postRows("events", "{}").statusCode()).isEqualTo(503);
    }

    private JsonNode table(Producer gateway, String name) {
        return gateway.get("/api/v1/tables")
                .valueStream()
                .filter(table -> table.required("database").asString().equals(cluster.database()))
                .filter(table -> table.required("table").asString().equals(name))
                .findAny()
                .orElseThrow();
    }

    private static String metricsOf(Producer gateway) {
        return gateway.call("GET", "/actuator/prometheus").body();
    }
}
