package io.shardgate.e2e.gateways;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two gateways in front of ClickHouse, which know of each other through the ZooKeeper that they share. */
@Tag("slow")
class TwoGatewaysToClickHouseTest {
    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    @Test
    void eitherAnswersForBothAlsoWithoutZooKeeper() throws IOException {
        cluster.createTables("events", "id UInt64", "id");
        List<ClusterMember> gateways = startGateways();
        try (RoundRobinProxy proxy = new RoundRobinProxy(gateways)) {
            Producer any = new Producer(proxy::url, cluster.database(), Map.of());
            any.run("SYSTEM STOP DISTRIBUTED SENDS events");
            List<String> receipts = Stream.of(3, 6)
                    .map(id -> SqlClient.checked(any.postRows("events", "{\"id\":" + id + "}")))
                    .map(answer -> answer.headers().firstValue("Location").orElseThrow())
                    .toList();
            assertThat(
                            any.run(
                                    "SELECT uniqExact(gateway), sum(data_files), min(is_blocked) FROM system.distribution_queue"))
                    .isEqualTo("2\t2\t1");

            any.run("SYSTEM FLUSH DISTRIBUTED events");
            assertThat(cluster.shard(1).count("events_local")).isEqualTo(2);

            // The first gateway starts again without ZooKeeper, and has only its own files to go by.
            cluster.zooKeeper().close();
            gateways.get(0).with("server.port", gateways.get(0).url().getPort()).close();
            gateways.get(0).start();
            for (String receipt : List.of(receipts.get(0), receipts.get(0), receipts.get(1), receipts.get(1))) {
                assertThat(any.get(receipt).toString())
                        .contains("\"state\":\"stored\"")
                        .doesNotContain("queued");
            }
            assertThat(any.get("/api/v1/queues").findValuesAsString("isBlocked"))
                    .containsExactly("true", "true");
            any.run("SYSTEM START DISTRIBUTED SENDS events");
            assertThat(any.get("/api/v1/queues").findValuesAsString("isBlocked"))
                    .containsExactly("false", "false");
        }
    }

    @Test
    void aTableIsNotEmptiedWhileAnotherGatewayMayHaveRowsForIt() throws IOException {
        cluster.createTables("events", "id UInt64", "id");
        List<ClusterMember> gateways = startGateways();
        Producer first = Producer.of(gateways.get(0), cluster.database());
        Producer second = Producer.of(gateways.get(1), cluster.database());
        second.run("INSERT INTO events VALUES (2)");
        second.run("SYSTEM FLUSH DISTRIBUTED events");
        cluster.server(3).kill();
        second.run("INSERT INTO events VALUES (5)");

        assertThat(first.refusalOf("TRUNCATE TABLE events_local").describe())
                .contains("ABORTED", "are queued for shard 3 at gateway");

        gateways.get(1).close();
        assertThat(first.refusalOf("TRUNCATE TABLE events_local").describe())
                .contains("ABORTED", "may be queued", "does not answer");
        first.run("DROP TABLE IF EXISTS missing");
        // A gateway also queues the rows that are inserted straight into the local table.
        for (String table : List.of("events", "events_local")) {
            first.with("skip_unavailable_shards", 1).run("SYSTEM STOP DISTRIBUTED SENDS " + table);
        }
        first.run("TRUNCATE TABLE events_local");
    }

    private List<ClusterMember> startGateways() throws IOException {
        List<ClusterMember> gateways = new ArrayList<>();
        for (String name : List.of("first", "second")) {
            gateways.add(cluster.newGateway(name)
                    .with("shardgate.zookeeper.connect", cluster.zooKeeper().address())
                    .start());
        }
        for (ClusterMember gateway : gateways) {
            await().until(() -> gateway.bean(Gateways.class).others().size() == 1);
        }
        return gateways;
    }
}
