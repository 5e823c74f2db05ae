package io.shardgate.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.config.ZooKeeperProperties;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.apache.zookeeper.server.auth.X509AuthenticationProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.jks.JksSslStoreBundle;
import org.springframework.boot.ssl.jks.JksSslStoreDetails;

/** A real ZooKeeper that speaks only TLS, and wants a client certificate. Its own names only 127.0.0.1. */
@Tag("slow")
class ZooKeeperTlsTest {
    private static final String PROVIDER = "zookeeper.authProvider.x509";

    @TempDir
    private static Path folder;

    private static Certificate server;
    private static Certificate client;
    private static Map<String, String> serverProperties;
    private static ZooKeeperServer zooKeeper;
    private static ServerCnxnFactory connections;

    @BeforeAll
    static void start() throws IOException, InterruptedException, GeneralSecurityException {
        server = Certificate.create(folder.resolve("server.p12"), "ip:127.0.0.1");
        client = Certificate.create(folder.resolve("client.p12"), "ip:127.0.0.1");
        // ZooKeeper's server takes these only from the system properties.
        serverProperties = Map.of(
                PROVIDER,
                X509AuthenticationProvider.class.getName(),
                "zookeeper.ssl.keyStore.location",
                server.file().toString(),
                "zookeeper.ssl.keyStore.password",
                Certificate.PASSWORD,
                "zookeeper.ssl.trustStore.location",
                client.file().toString(),
                "zookeeper.ssl.trustStore.password",
                Certificate.PASSWORD);
        serverProperties.forEach(System::setProperty);
        ProviderRegistry.addOrUpdateProvider(PROVIDER);
        zooKeeper = new ZooKeeperServer(folder.toFile(), folder.toFile(), 500);
        connections = secureConnections();
        connections.configure(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, -1, true);
        connections.startup(zooKeeper);
    }

    @AfterAll
    static void stop() throws IOException {
        connections.shutdown();
        zooKeeper.getTxnLogFactory().close();
        serverProperties.keySet().forEach(System::clearProperty);
        ProviderRegistry.removeProvider("x509");
    }

    @Test
    void aClusterRunsOverTls() throws IOException {
        Map<String, Object> properties = new HashMap<>(client.asBundle("zk"));
        properties.put(
                "spring.ssl.bundle.jks.zk.truststore.location", server.file().toUri());
        properties.put("shardgate.zookeeper.password", "closed");
        properties.put("shardgate.zookeeper.bundle", "zk");
        properties.put("shardgate.zookeeper.connect", "127.0.0.1:" + connections.getLocalPort());
        try (LocalCluster cluster =
                new LocalCluster(folder.resolve("cluster"), new LocalCluster.Shape(1, 1), 0, properties).start()) {
            assertThat(Producer.of(cluster.gateway(), "default").run("""
                    CREATE TABLE t (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                    INSERT INTO t VALUES (7);
                    SELECT id FROM t
                    """)).isEqualTo("7");
            assertThat(ZooKeeperAcls.schemesBelow(zooKeeper.getZKDatabase(), "/shardgate/my_cluster")
                            .values())
                    .isNotEmpty()
                    .allSatisfy(schemes -> assertThat(schemes).containsOnly("digest", "x509"));
        }
    }

    @Test
    void aServerOfAnotherAuthorityIsRefusedWhileAnotherClientTrustsIt() {
        try (CuratorZnodeStore doubting = open("127.0.0.1", client, client);
                CuratorZnodeStore trusting = open("127.0.0.1", client, server)) {
            await().until(trusting::isConnected);
            assertRefuses(doubting, "The certificate of 127.0.0.1 is refused", "PKIX path");
        }
    }

    @Test
    void aServerUnderAnotherNameIsRefused() {
        try (CuratorZnodeStore znodes = open("localhost", client, server)) {
            assertRefuses(znodes, "The certificate of localhost is refused", "No name matching localhost");
        }
    }

    @Test
    void aClientWithAnUnknownCertificateIsToldWhatToCheck() {
        long failures = zooKeeper.serverStats().getAuthFailedCount();
        try (CuratorZnodeStore znodes = open("127.0.0.1", server, server)) {
            await().until(() -> zooKeeper.serverStats().getAuthFailedCount() > failures);
            assertRefuses(znodes, "accepts the client certificate");
        }
    }

    private static void assertRefuses(CuratorZnodeStore znodes, String... message) {
        await().untilAsserted(() -> assertThat(znodes.unreachable()).hasMessageContainingAll(message));
        assertThat(znodes.isConnected()).isFalse();
    }

    private static ServerCnxnFactory secureConnections() throws IOException {
        System.setProperty(ServerCnxnFactory.ZOOKEEPER_SERVER_CNXN_FACTORY, NettyServerCnxnFactory.class.getName());
        try {
            return ServerCnxnFactory.createFactory();
        } finally {
            System.clearProperty(ServerCnxnFactory.ZOOKEEPER_SERVER_CNXN_FACTORY);
        }
    }

    private static CuratorZnodeStore open(String host, Certificate own, Certificate trusted) {
        SslBundle bundle = SslBundle.of(
                new JksSslStoreBundle(storeOf(own), storeOf(trusted)), SslBundleKey.of(Certificate.PASSWORD));
        return new ZooKeeperProperties(
                        host + ":" + connections.getLocalPort(), Duration.ofSeconds(3), Duration.ZERO, "", "zk")
                .open(new DefaultSslBundleRegistry("zk", bundle), List.of("other"));
    }

    private static JksSslStoreDetails storeOf(Certificate certificate) {
        return JksSslStoreDetails.forLocation(certificate.file().toUri().toString())
                .withPassword(Certificate.PASSWORD);
    }
}
