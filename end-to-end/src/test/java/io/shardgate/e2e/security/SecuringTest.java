package io.shardgate.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.error.ErrorCode;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a process refuses to start with, and how an open cluster becomes a closed one. */
class SecuringTest {
    private static final String SECRET = "shardgate.security.cluster-secret";
    private static final String USER = "shardgate.security.users.ann.";

    /** Of "swordfish". */
    private static final String SHA_256 = "b9f195c5cc7ef6afadbfbc42892ad47d3b24c6bc94bb510c4564a90a14e8b799";

    @TempDir
    Path folder;

    @Test
    void refusesToStartHalfSecured() throws IOException {

        assertRefused(Map.of(USER + "password-hash", SHA_256), "set shardgate.security.cluster-secret too");
        assertRefused(Map.of(SECRET, "swordfish"), "must have 16 to 256");
        assertRefused(
                Map.of(SECRET, SecuredCluster.SECRET, USER + "password", "swordfish"),
                "users.ann needs a password-hash");
        assertRefused(
                Map.of(SECRET, SecuredCluster.SECRET, USER + "password-hash", "swordfish"),
                "users.ann needs a password-hash");
    }

    @Test
    void aClusterThatRanOpenIsClosedByARestart() throws IOException {
        try (LocalCluster cluster = new LocalCluster(folder, new LocalCluster.Shape(1, 1), 0, Map.of()).start()) {
            Producer gateway = Producer.of(cluster.gateway(), "default");
            gateway.run(
                    "CREATE TABLE t (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id; INSERT INTO t VALUES (1)");

            cluster.members().forEach(ClusterMember::close);
            cluster.members()
                    .forEach(member -> member.with("shardgate.zookeeper.password", "closed")
                            .with(SECRET, SecuredCluster.SECRET)
                            .with(USER + "password-hash", SHA_256)
                            .with(USER + "roles", "insert,read")
                            .start());

            await().until(
                            () -> cluster.gateway()
                                    .bean(ClusterView.class)
                                    .topology()
                                    .replicas()
                                    .get(0)
                                    .url(),
                            cluster.node(1, 1).url().toString()::equals);
            HttpResponse<String> answer = gateway.client()
                    .send(gateway.client()
                            .request("/")
                            .headers("X-ClickHouse-User", "ann", "X-ClickHouse-Key", "swordfish")
                            .POST(HttpRequest.BodyPublishers.ofString(
                                    "INSERT INTO t VALUES (2); SELECT sum(id) FROM t")));
            assertThat(answer.body()).isEqualTo("3\n");
            assertThat(gateway.refusalOf("SELECT 1").code()).isEqualTo(ErrorCode.AUTHENTICATION_FAILED);
            await().untilAsserted(() -> assertThat(ZooKeeperAcls.schemesBelow(
                                    cluster.zooKeeper().server().getZKDatabase(), "/shardgate/my_cluster")
                            .values())
                    .containsOnly(List.of("digest")));

            try (CuratorZnodeStore stranger = new CuratorZnodeStore(
                    cluster.zooKeeper().address(), Duration.ofSeconds(10), "guess", "my_cluster")) {
                await().until(stranger::isConnected);
                assertThatThrownBy(() -> stranger.read("/schema"))
                        .hasMessageContaining("Check shardgate.zookeeper.password");
            }
        }
    }

    private void assertRefused(Map<String, ?> properties, String reason) throws IOException {
        try (LocalCluster cluster = new LocalCluster(folder, new LocalCluster.Shape(1, 1), 0, properties)) {
            cluster.zooKeeper().start();
            assertThatThrownBy(cluster.gateway()::start)
                    .rootCause()
                    .hasMessageContaining(reason)
                    .hasMessageNotContaining("swordfish");
        }
    }
}
