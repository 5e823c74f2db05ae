package io.shardgate.gateway.clickhouse.mirror;

import static io.shardgate.gateway.clickhouse.mirror.FakeSystemTables.WINDOWED;
import static io.shardgate.gateway.clickhouse.mirror.MirroredGateway.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClusterHost;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.protocol.Piece;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.store.Catalog;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CatalogMirrorTest {
    private static final String OVER_LOCAL = "Distributed('main', 'db', 'local', id)";

    private final FakeMachine machine = new FakeMachine();
    private final FakeSystemTables servers = new FakeSystemTables(3);

    @BeforeEach
    void createTables() {
        servers.onEach(server -> declare(server, "id UInt64"));
    }

    @Test
    void aReplicaIsNeverTakenForAnotherOnTheSameHost() {
        servers.server(2).isDown = true;
        machine.run(() -> {
            CatalogMirror mirror = new MirroredGateway(machine, servers).mirror;
            assertThat(mirror.topology().replicas())
                    .extracting(Replica::url)
                    .containsExactly("http://ch:1", "", "http://ch:3");
            assertThat(mirror.problems()).anyMatch(problem -> problem.contains("replica ch:9002 of shard 2"));

            servers.server(2).isDown = false;
            FakeMachine.pauseUntil(() -> mirror.problems().isEmpty());
            Replica second = mirror.topology().replicasOf(2).get(0);
            assertThat(second.url()).isEqualTo("http://ch:2");
            assertThat(mirror.isAlive(second)).isTrue();
        });
    }

    @Test
    void anUnlistedReplicaHasTheFirstUrlsSchemeAndPort() {
        ServerAddresses addresses =
                new ServerAddresses(List.of(URI.create("https://a:8443"), URI.create("https://b:1")), "main");
        List<ClusterHost> hosts = Stream.of("a", "b", "c")
                .map(name -> new ClusterHost(1, 1, true, name, 9440, "", false))
                .toList();
        assertThat(hosts)
                .map(host ->
                        addresses.urlOf(host, hosts, Map.of()).orElseThrow().toString())
                .containsExactly("https://a:8443", "https://b:1", "https://c:8443");
    }

    @Test
    void anUnchangedServerIsOnlyAskedForItsFingerprint() {
        machine.run(() -> {
            CatalogMirror mirror = new MirroredGateway(machine, servers).mirror;
            Schema first = mirror.schema();
            FakeMachine.pauseUntil(() -> servers.server(1).fingerprints > 5);
            assertThat(servers.server(1).fullReads).isOne();
            assertThat(mirror.schema()).isSameAs(first);
        });
    }

    @Test
    void aGatewayThatRestartsWithoutClickHouseGoesOnAccepting() {
        machine.run(() -> {
            Catalog copy = machine.newCatalog(Path.of("/gateway"));
            CatalogMirror before = new MirroredGateway(machine, servers, "main", copy).mirror;
            before.close();
            servers.onEach(server -> server.isDown = true);

            MirroredGateway after = new MirroredGateway(machine, servers, "main", copy);
            assertThat(after.insert("events", "{'id':0} {'id':1} {'id':2}")).hasSize(3);
            assertThat(after.mirror.topology()).isEqualTo(before.topology());
            assertThat(after.mirror.schema().version())
                    .isEqualTo(before.schema().version());
            assertThat(after.mirror.outage()).isPresent();
            assertThatThrownBy(() -> new MirroredGateway(machine, servers).insert("events", "{'id':0}"))
                    .isInstanceOfSatisfying(
                            ShardgateException.class,
                            failure -> assertThat(failure.isTransient()).isTrue());
        });
    }

    @Test
    void aLaggingOrEmptyServerChangesNothing() {
        machine.run(() -> {
            MirroredGateway gateway = new MirroredGateway(machine, servers);
            Piece queued = gateway.insert("events", "{'id':1}").get(0);
            Supplier<Integer> columns = () -> gateway.mirror
                    .recheckedSchema()
                    .table(table("events"))
                    .columns()
                    .fields()
                    .size();
            declare(servers.server(3), "id UInt64; a UInt8; b UInt8");
            assertThat(columns.get()).isEqualTo(3);
            declare(servers.server(1), "id UInt64; a UInt8");
            assertThat(columns.get()).isEqualTo(3);

            servers.server(3).isDown = true;
            for (int number : List.of(1, 2)) {
                servers.server(number).drop("events");
                servers.server(number).drop("local");
            }
            assertThat(columns.get()).isEqualTo(3);
            assertThat(queued.tableIn(gateway.mirror.schema())).isPresent();
        });
    }

    @Test
    void aTableThatEveryServerHasDroppedIsGone() {
        machine.run(() -> {
            MirroredGateway gateway = new MirroredGateway(machine, servers);
            Piece queued = gateway.insert("events", "{'id':1}").get(0);
            servers.onEach(server -> server.drop("local"));
            gateway.mirror.refresh();
            assertThat(gateway.refusalOf("events", "{'id':1}")).contains("has the table db.local");

            servers.onEach(server -> declare(server, "id UInt64"));
            Piece later = gateway.insert("events", "{'id':1}").get(0);
            LocalTable local = gateway.mirror.schema().storageOf(table("events"));
            assertThat(queued.tableIn(gateway.mirror.schema())).isEmpty();
            assertThat(later.tableIn(gateway.mirror.schema())).contains(local);
        });
    }

    @Test
    void anInsertLooksAgainBeforeItLosesAFieldOrIsRefused() {
        machine.run(() -> {
            MirroredGateway gateway = new MirroredGateway(machine, servers);
            servers.onEach(server -> declare(server, "id UInt64; kind Enum8('a' = 1)"));
            assertThat(gateway.columnsSent("events", "{'id':1,'kind':'a'}")).containsExactly("id", "kind");
            servers.onEach(server -> declare(server, "id UInt64; kind Enum8('a' = 1, 'b' = 2)"));
            assertThat(gateway.columnsSent("events", "{'id':1,'kind':'b'}")).containsExactly("id", "kind");

            int before = servers.server(1).fingerprints;
            long start = FakeMachine.millis();
            for (int i = 0; i < 20; i++) {
                assertThat(gateway.refusalOf("missing", "{}")).contains("does not exist");
            }
            assertThat(servers.server(1).fingerprints - before)
                    .isBetween(20, 1 + (int) (FakeMachine.millis() - start) / 50);
        });
    }

    @Test
    void newWeightsAreOneSettledEpochHoweverSlowlyTheServersGetThem() {
        machine.run(() -> {
            CatalogMirror mirror = new MirroredGateway(machine, servers).mirror;
            for (int number = 1; number <= 3; number++) {
                servers.server(number).weights = List.of(1, 2, 3);
                mirror.refresh();
                ShardRouting routing = mirror.topology().requireRouting();
                assertThat(routing.definition().weights()).containsExactly(1, 2, 3);
                assertThat(routing.isChanging()).isFalse();
                assertThat(routing.former())
                        .extracting(ShardRouting.Epoch::weights)
                        .containsExactly(List.of(1, 1, 1));
            }
        });
    }

    @Test
    void withoutAClusterTheUrlsAreOneShardAndAPlainTableIsQueued() {
        machine.run(() -> {
            MirroredGateway gateway =
                    new MirroredGateway(machine, servers, "", machine.newCatalog(Path.of("/gateway")));
            assertThat(gateway.mirror.topology().replicasOf(1)).hasSize(3);
            assertThat(gateway.mirror.schema().table(table("local"))).isInstanceOf(DistributedTable.class);
            assertThat(gateway.insert("local", "{'id':1} {'id':2}")).hasSize(1);
            assertThat(gateway.refusalOf("events", "{'id':1}")).contains("whose shards are not the gateway's");
        });
    }

    private static void declare(FakeSystemTables.Server server, String columns) {
        server.create("local", columns, WINDOWED).create("events", columns, OVER_LOCAL);
    }
}
