package io.shardgate.e2e.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.conformance.Case;
import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TcpProxy;
import io.shardgate.local.ClusterMember;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What ClickHouse's library cannot show: {@code ON CLUSTER}, and tokens together with Replicated tables. */
@EnabledIf(
        value = "io.shardgate.e2e.suite.ContainerSuiteIT#isWantedAndPossible",
        disabledReason = "Needs Docker, and -Dcontainers to let it pull images")
class ReplicatedClickHouseIT {
    private static final String MIRRORED = "ENGINE = ReplicatedMergeTree('/mirrored/{db}/%s', '{replica}') ORDER BY id";

    private static ClickHouseContainers containers;
    private static ClusterMember shardingGateway;
    private static int databases;

    private final List<TcpProxy> proxies = new ArrayList<>();
    private String database;

    @BeforeAll
    static void start(@TempDir Path folder) {
        containers = new ClickHouseContainers();
        shardingGateway = ClickHouseCluster.gatewayFor(containers.urls(), "sharding", folder)
                .start();
    }

    @AfterAll
    static void stop() {
        if (shardingGateway != null) {
            shardingGateway.close();
        }
        if (containers != null) {
            containers.close();
        }
    }

    @BeforeEach
    void createDatabase() {
        database = "test" + ++databases;
        shardingGateway("default").run("CREATE DATABASE " + database + " ON CLUSTER my_cluster");
    }

    @AfterEach
    void closeProxies() throws IOException {
        for (TcpProxy proxy : proxies) {
            proxy.close();
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("io.shardgate.e2e.conformance.Case#ofRouting")
    void givesTheExpectedResults(Case each) {
        each.checkOn(shardingGateway(database), containers.in(database).get(0));
    }

    @Test
    void aBatchWhoseRepliesAreLostIsStoredOnceOnEveryReplicaAndInItsView(@TempDir Path folder) throws IOException {
        List<Producer> replicas = containers.in(database);
        for (Producer replica : replicas) {
            replica.run("CREATE TABLE ids_local (id UInt64) " + MIRRORED.formatted("ids"));
            replica.run("CREATE TABLE copy (id UInt64) " + MIRRORED.formatted("copy"));
            replica.run("CREATE MATERIALIZED VIEW copying TO copy AS SELECT id FROM ids_local");
            replica.run("CREATE TABLE ids AS ids_local ENGINE = Distributed(mirrored, {db}, ids_local)");
        }
        try (ClusterMember member = ClickHouseCluster.gatewayFor(proxiedUrls(), "mirroring", folder)) {
            Producer gateway = Producer.of(
                    member.with("shardgate.clickhouse.cluster", "mirrored").start(), database);
            proxies.forEach(proxy -> proxy.lose(TcpProxy.Loss.REPLY, "insert_deduplication_token"));

            gateway.run("INSERT INTO ids VALUES (1), (2), (3)");
            await().until(() -> gateway.number("SELECT sum(error_count) FROM system.distribution_queue") > 0);
            await().until(() -> {
                proxies.forEach(TcpProxy::mend);
                return gateway.send("SYSTEM FLUSH DISTRIBUTED ids").statusCode() == 200;
            });
            gateway.inForeground().run("INSERT INTO ids VALUES (1), (2), (3)");
        }

        for (Producer replica : replicas) {
            for (String table : List.of("ids_local", "copy")) {
                replica.run("SYSTEM SYNC REPLICA " + table);
                assertThat(replica.run("SELECT id FROM " + table + " ORDER BY id"))
                        .isEqualTo("1\n2\n3");
            }
        }
    }

    private List<URI> proxiedUrls() throws IOException {
        for (URI url : containers.urls()) {
            proxies.add(new TcpProxy(url.getPort()));
        }
        return proxies.stream()
                .map(proxy -> URI.create("http://" + proxy.address()))
                .toList();
    }

    private static Producer shardingGateway(String database) {
        return Producer.of(shardingGateway, database);
    }
}
