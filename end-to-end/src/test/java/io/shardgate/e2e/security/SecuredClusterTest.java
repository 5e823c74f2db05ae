package io.shardgate.e2e.security;

import static io.shardgate.e2e.security.SecuredCluster.as;
import static io.shardgate.e2e.security.SecuredCluster.passwordOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.e2e.cli.CommandResult;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.SqlClient;
import io.shardgate.local.client.BackupCommand;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import org.apache.zookeeper.server.ZKDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.env.Environment;

/** A cluster with users, a cluster secret, TLS and a ZooKeeper password, as its users and operators meet it. */
@Tag("slow")
class SecuredClusterTest {
    private static final String ROWS = "/api/v1/tables/default/events/rows?format=JSONEachRow";

    @RegisterExtension
    final SecuredCluster cluster = new SecuredCluster();

    @Test
    void rowsReachBothReplicasOverTlsWithCredentialsInTheUrlOrInBasic() {
        String parameters = "user=insert&password=" + URLEncoder.encode(passwordOf("insert"), UTF_8);

        SqlClient.checked(cluster.send(cluster.gateway(), "POST", ROWS, "{\"id\": 101}", as("insert")));
        SqlClient.checked(cluster.send(cluster.gateway(), "POST", ROWS + "&" + parameters, "{\"id\": 102}"));
        SqlClient.checked(
                cluster.send(cluster.gateway(), "POST", "/?" + parameters, "INSERT INTO events VALUES (103)"));

        cluster.run(cluster.gateway(), "SYSTEM FLUSH DISTRIBUTED events");
        for (int replica = 1; replica <= 2; replica++) {
            assertThat(cluster.run(
                            cluster.local().node(1, replica),
                            "SELECT count() FROM events_local WHERE id BETWEEN 101 AND 103"))
                    .isEqualTo("3");
        }
        assertThat(cluster.gateway().bean(ClusterView.class).topology().replicas())
                .allMatch(replica -> replica.url().startsWith("https://"));
    }

    @Test
    void theCommandsTrustTheAuthorityThatTheyAreGiven(@TempDir Path folder)
            throws IOException, GeneralSecurityException {
        HttpResponse<String> ping = cluster.send(cluster.gateway(), "GET", "/ping", "");
        byte[] certificate =
                ping.sslSession().orElseThrow().getPeerCertificates()[0].getEncoded();
        Path pem = Files.writeString(
                folder.resolve("ca.crt"),
                "-----BEGIN CERTIFICATE-----\n" + Base64.getMimeEncoder().encodeToString(certificate)
                        + "\n-----END CERTIFICATE-----\n");
        String url = "--url=" + cluster.gateway().url();

        assertThat(CommandResult.run(BackupCommand::new, "", url, "default", folder.resolve("backup"))
                        .err())
                .contains("SSLHandshakeException");
        assertThat(CommandResult.run(
                                BackupCommand::new,
                                "",
                                url,
                                "--ca-certificate=" + pem,
                                "default",
                                folder.resolve("backup"))
                        .err())
                .startsWith("Error 516: ");
    }

    @Test
    void malformedCredentialsAreRefusedWithAChallenge() {
        for (String authorization : List.of("Basic", "Basic !!!", "Basic YWRtaW4=", "Bearer abc")) {
            HttpResponse<String> response =
                    cluster.send(cluster.gateway(), "POST", "/", "SELECT 1", "Authorization", authorization);
            assertThat(response.statusCode()).as(authorization).isEqualTo(401);
            assertThat(response.headers().firstValue("WWW-Authenticate").orElseThrow())
                    .startsWith("Basic ");
            assertThat(response.body()).startsWith("Code: 516. DB::Exception: ");
        }
    }

    @Test
    void aSessionBelongsToItsUser() {
        SqlClient.checked(cluster.send(cluster.gateway(), "POST", "/?session_id=one", "USE system", as("admin")));

        assertThat(cluster.send(cluster.gateway(), "POST", "/?session_id=one", "SELECT currentDatabase()", as("read"))
                        .body())
                .isEqualTo("default\n");
        assertThat(cluster.send(cluster.gateway(), "POST", "/?session_id=one", "DROP TABLE default.events", as("read"))
                        .statusCode())
                .isEqualTo(403);
    }

    @Test
    void healthGivesItsReasonsOnlyToReaders() {
        assertThat(cluster.send(cluster.gateway(), "GET", "/actuator/health", "")
                        .body())
                .contains("status")
                .doesNotContain("components");
        assertThat(cluster.send(cluster.gateway(), "GET", "/actuator/health", "", as("insert"))
                        .body())
                .doesNotContain("components");
        assertThat(cluster.send(cluster.gateway(), "GET", "/actuator/health", "", as("read"))
                        .body())
                .contains("components");
    }

    @Test
    void actuatorShowsNoSecretEvenWhereMoreOfItIsExposed() {
        for (String endpoint : List.of("env", "configprops", "health", "prometheus", "queue")) {
            assertThat(SqlClient.checked(
                                    cluster.send(cluster.gateway(), "GET", "/actuator/" + endpoint, "", as("admin")))
                            .body())
                    .doesNotContain(
                            SecuredCluster.SECRET, SecuredCluster.ZOOKEEPER_PASSWORD, Certificate.PASSWORD, "$2a$");
        }
    }

    @Test
    void aGatewaysManagementPortHasTheSameTlsAndRoles() {
        try (ClusterMember gateway = cluster.local()
                .gateway("managed")
                .with("management.server.port", 0)
                .start()) {
            String port = gateway.bean(Environment.class).getProperty("local.management.port");
            URI queue = URI.create("https://127.0.0.1:" + port + "/actuator/queue");

            assertThat(cluster.send(queue, "GET", "", as("read")).body()).contains("\"retired\":false");
            assertThat(cluster.send(queue, "GET", "").statusCode()).isEqualTo(401);
            assertThat(cluster.send(queue, "POST", "", as("read")).statusCode()).isEqualTo(403);
            assertThat(cluster.send(gateway, "GET", "/actuator/queue", "", as("read"))
                            .statusCode())
                    .isEqualTo(404);
            assertThat(cluster.run(gateway, "SELECT 1")).isEqualTo("1");
        }
    }

    @Test
    void everyNodeInZooKeeperIsClosedToOthers() {
        ZKDatabase database = cluster.local().zooKeeper().server().getZKDatabase();

        assertThat(ZooKeeperAcls.schemesBelow(database, "/shardgate/my_cluster"))
                .hasSizeGreaterThan(10)
                .allSatisfy((path, schemes) -> assertThat(schemes).as(path).containsExactly("digest"));
    }

    @Test
    void aGatewayWithTheWrongSecretKeepsItsRowsAndSaysWhy() {
        try (ClusterMember gateway = cluster.local()
                .gateway("stray")
                .with("shardgate.security.cluster-secret", "not-the-cluster-secret")
                .start()) {
            cluster.run(gateway, "INSERT INTO events VALUES (201)");
            assertThatThrownBy(() -> cluster.run(gateway, "SYSTEM FLUSH DISTRIBUTED events"))
                    .hasMessageContaining("cluster-secret");
        }

        try (ClusterMember gateway = cluster.local()
                .gateway("stray")
                .with("shardgate.security.cluster-secret", SecuredCluster.NEXT_SECRET)
                .start()) {
            assertThat(cluster.run(
                            gateway, "SYSTEM FLUSH DISTRIBUTED events; SELECT count() FROM events WHERE id = 201"))
                    .isEqualTo("1");
        }
    }

    @Test
    void aGatewaySendsNothingToNodesThatItDoesNotTrust(@TempDir Path folder) throws Exception {
        ClusterMember doubter = cluster.local().gateway("doubter").with("shardgate.security.peer-bundle", "other");
        Certificate.create(folder.resolve("other.p12"), "ip:127.0.0.1")
                .asBundle("other")
                .forEach(doubter::with);

        try (ClusterMember gateway = doubter.start()) {
            assertThatThrownBy(() -> cluster.run(
                            gateway, "INSERT INTO events SETTINGS distributed_foreground_insert = 1 VALUES (301)"))
                    .hasMessageContaining("No TLS connection");
        }
        assertThat(cluster.run(cluster.gateway(), "SELECT count() FROM events WHERE id = 301"))
                .isEqualTo("0");
    }

    @Test
    void aNodesCertificateMustNameItsAddress() {
        Replica known =
                cluster.gateway().bean(ClusterView.class).topology().replicas().get(0);
        Replica renamed =
                new Replica(known.shard(), known.name(), known.url().replace("127.0.0.1", "localhost"), known.folder());

        assertThatThrownBy(() -> cluster.gateway()
                        .bean(NodeClient.class)
                        .call(NodeClient.Request.of(renamed, InternalRoutes.INVENTORY, new byte[0], () -> false)))
                .hasMessageContainingAll("No TLS connection", "localhost");
    }
}
