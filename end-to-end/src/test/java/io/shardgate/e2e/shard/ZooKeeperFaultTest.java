package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TcpProxy;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import io.shardgate.local.ClusterMember;
import java.io.IOException;
import java.util.List;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class ZooKeeperFaultTest {
    private static final String CONNECT = "shardgate.zookeeper.connect";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void sendsInsertsToThePeerOfAReplicaThatIsCutOff() throws IOException {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        withRelayedReplica(relay -> {
            relay.cut();

            await().until(() ->
                    cluster.node(1, 1).number("SELECT is_readonly FROM system.replicas WHERE database = '{db}'") == 1);
            assertThat(cluster.node(1, 1)
                            .refusalOf("INSERT INTO events_local VALUES (99)")
                            .code())
                    .isEqualTo(ErrorCode.TABLE_IS_READ_ONLY);
            assertThat(readinessOf(cluster.node(1, 1))).isEqualTo(503);
            gateway.inForeground().run(IdTable.insert("events", 0, 9));
            assertThat(gateway.count("events")).isEqualTo(9);

            relay.mend();
            cluster.awaitWhole();
            IdTable.assertStoredOnce(cluster, 9);
            await().until(() -> readinessOf(cluster.node(1, 1)) == 200);
        });
    }

    @ParameterizedTest
    @CsvSource({"REQUEST, 0", "REPLY, 1"})
    void settlesACommitWhoseOutcomeWasUnknown(TcpProxy.Loss loss, long stored) throws IOException {
        Producer node = cluster.node(1, 1);
        node.run("CREATE TABLE t (id UInt64) ENGINE = ReplicatedMergeTree PARTITION BY id ORDER BY id");
        withRelayedReplica(relay -> {
            // Only the entry that adds the part names its partition.
            relay.lose(loss, "987654321");

            assertThat(node.refusalOf("INSERT INTO t VALUES (987654321)").code())
                    .isEqualTo(ErrorCode.UNKNOWN_STATUS_OF_INSERT);
            assertThat(node.with("fallback_to_stale_replicas_for_distributed_queries", 1)
                            .count("t"))
                    .isZero();

            relay.mend();
            cluster.awaitWhole();
            node.run("INSERT INTO t VALUES (1)");
            assertThat(node.count("t WHERE id > 1")).isEqualTo(stored);
            node.run("INSERT INTO t VALUES (987654321)");
            assertThat(cluster.node(1, 2).count("t WHERE id > 1")).isEqualTo(1);
        });
    }

    @Test
    void acceptsInsertsAndRecoversWhenEverySessionExpiresUnderLoad() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        ZooKeeperServer zooKeeper = cluster.local().zooKeeper().server();

        for (int from = 0; from < 900; from += 3) {
            gateway.run(IdTable.insert("events", from, from + 3));
            if (from % 300 == 150) {
                List.copyOf(zooKeeper.getZKDatabase().getSessions()).forEach(zooKeeper::expire);
            }
        }

        IdTable.awaitDrained(gateway);
        await().ignoreExceptions().untilAsserted(() -> IdTable.assertStoredOnce(cluster, 900));
    }

    private static int readinessOf(Producer node) {
        return node.call("GET", "/actuator/health/readiness").statusCode();
    }

    private interface Scenario {
        void run(TcpProxy relay) throws IOException;
    }

    /** Runs while the first replica of shard 1, which gateways prefer, reaches ZooKeeper through a relay. */
    private void withRelayedReplica(Scenario scenario) throws IOException {
        ClusterMember replica = cluster.local().node(1, 1);
        replica.close();
        try (TcpProxy relay = new TcpProxy(cluster.local().zooKeeper().port());
                ClusterMember relayed = replica.with(CONNECT, relay.address())) {
            relayed.start();
            cluster.awaitWhole();
            scenario.run(relay);
        } finally {
            replica.with(CONNECT, cluster.local().zooKeeper().address());
        }
    }
}
