package io.shardgate.e2e.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.ClickHouseProcess;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.error.ErrorCode;
import io.shardgate.local.ClusterMember;
import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The native protocol of a gateway in front of ClickHouse. */
@Tag("slow")
class NativePassThroughTest {
    private static final String SLOW = "SELECT sum(sleepEachRow(0.1)) FROM numbers(3000) SETTINGS max_block_size = 1";
    private static final String RUNNING = "SELECT count() FROM system.processes WHERE query LIKE 'SELECT sum(sleep%'";
    private static final List<String> COLUMNS = List.of("id UInt64", "name String");

    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    private final List<NativeClient> clients = new ArrayList<>();
    private NativeClient client;

    @BeforeEach
    void createTables() throws IOException {
        cluster.createTables("events", String.join(", ", COLUMNS), "id");
        // DDL through the gateway makes it read the schema now.
        cluster.gateway().run("DROP TABLE IF EXISTS nothing");
        client = connect(cluster.gatewayMember(), "default", "");
    }

    @AfterEach
    void closeClients() throws IOException {
        for (NativeClient each : clients) {
            each.close();
        }
    }

    @Test
    void anInsertIsQueuedAndItsRetryOverHttpIsStoredOnce() throws IOException {
        client.query("SYSTEM STOP DISTRIBUTED SENDS events").orThrow();
        insert(client, 1).orThrow();
        cluster.gateway().run("INSERT INTO events VALUES (1, 'a')");
        assertThat(rows(client, "SELECT count() FROM events")).containsExactly("0");

        client.query("SYSTEM START DISTRIBUTED SENDS events; SYSTEM FLUSH DISTRIBUTED events")
                .orThrow();
        assertThat(rows(client, "SELECT _shard_num, name FROM events")).containsExactly("2\ta");
    }

    @Test
    void relaysResultsOfAnySizeToClientsOfAnyRevision() throws IOException {
        for (int revision : List.of(54380, 54412, 54453, 54460)) {
            for (ClientPackets.Method method : List.of(ClientPackets.Method.NONE, ClientPackets.Method.LZ4)) {
                NativeClient some = NativeClient.connect(
                        cluster.gatewayMember().tcpPort(), new ClientPackets(revision, method), cluster.database());
                clients.add(some);
                // One of these blocks ends exactly where a compressed frame of 1 MiB does.
                for (int length = (1 << 19) - 18; length < (1 << 19) - 10; length++) {
                    for (int extra = 0; extra < 2; extra++) {
                        String sql =
                                "SELECT repeat('x', %d + number * %d) AS s FROM numbers(2)".formatted(length, extra);
                        assertThat(rows(some, sql)).extracting(String::length).containsExactly(length, length + extra);
                    }
                }
                assertThat(some.query("SELECT * FROM events").columns()).isEqualTo(COLUMNS);
            }
        }
    }

    @Test
    void relaysSettingsParametersAndErrors() throws IOException {
        Answer answer = client.query(
                "SELECT {s:String}, toString(getSetting('max_threads'))",
                Map.of("param_s", "it's", "max_threads", "3"));
        assertThat(answer.orThrow().rows()).containsExactly("it's\t3");

        assertThat(client.query("CREATE TABLE bad (a UInt8 CODEC(Nope)) ORDER BY a")
                        .code())
                .isEqualTo(432);
        assertThat(client.query("SELECT throwIf(number = 5) FROM numbers(9) SETTINGS max_block_size = 1")
                        .code())
                .isEqualTo(395);
        assertThat(client.query("SELECT 1; SELECT 2").code()).isEqualTo(ErrorCode.SYNTAX_ERROR.number());
        assertThat(client.query("INSERT INTO FUNCTION null('a UInt8') VALUES").code())
                .isEqualTo(ErrorCode.NOT_IMPLEMENTED.number());
        assertThat(rows(client, "SELECT 1")).containsExactly("1");
    }

    @Test
    void ddlIsSeenByTheNextInsertAndInsertSelectWaitsForTheShards() throws IOException {
        client.query("INSERT INTO events SELECT number, 'a' FROM numbers(6)").orThrow();
        assertThat(rows(client, "SELECT count() FROM events")).containsExactly("6");

        cluster.shard(2).run("ALTER TABLE events_local ADD COLUMN note String");
        for (String table : List.of("events_local", "events")) {
            client.query("ALTER TABLE " + table + " ADD COLUMN note String").orThrow();
        }
        assertThat(client.beginInsert("INSERT INTO events VALUES", Map.of()).columns())
                .endsWith("note String");
    }

    @Test
    void aCallerHasTheRightsOfTheirOwnAccount() throws IOException {
        NativeClient reader = connect(cluster.gatewayMember(), "reader", "reading");
        assertThat(rows(reader, "SELECT currentUser()")).containsExactly("reader");
        assertThat(reader.query("DROP TABLE events").code()).isEqualTo(ErrorCode.ACCESS_DENIED.number());
        assertThat(insert(reader, 1).code()).isEqualTo(ErrorCode.ACCESS_DENIED.number());

        for (String name : List.of("reader", ClickHouseProcess.DELIVERY_USER)) {
            NativeClient stranger = connect(cluster.gatewayMember(), name, "");
            assertThat(stranger.query("SELECT 1").code()).isIn(194, ErrorCode.AUTHENTICATION_FAILED.number());
            assertThat(insert(stranger, 1).code()).isEqualTo(ErrorCode.AUTHENTICATION_FAILED.number());
        }
    }

    @Test
    void aUserOfTheGatewayRunsStatementsOnlyUnderALogin() throws IOException {
        ClusterMember gateway = cluster.newGateway("with-users");
        for (String user : List.of("analyst", "producer", "outsider")) {
            // The SHA-256 of "shardgate".
            gateway.with(
                            "shardgate.security.users." + user + ".password-hash",
                            "b486d747a98c24b4f4916d57f76510f71e1c7480c38847893b1afcc5aafa717d")
                    .with(
                            "shardgate.security.users." + user + ".roles",
                            user.equals("analyst") ? "read" : "read,insert");
        }
        gateway.with("shardgate.security.users.outsider.roles", "admin")
                .with("shardgate.security.users.outsider.tables", "other.*")
                .with("shardgate.clickhouse.logins.outsider.user", "reader")
                .with("shardgate.clickhouse.logins.outsider.password", "reading")
                .with("shardgate.security.users.analyst.tables", cluster.database() + ".*")
                .with("shardgate.clickhouse.logins.analyst.trust-grants", true)
                .with("shardgate.clickhouse.logins.analyst.user", "reader")
                .with("shardgate.clickhouse.logins.analyst.password", "reading")
                .with("shardgate.clickhouse.tcp-ports", cluster.server(2).tcpPort())
                .start();

        NativeClient analyst = connect(gateway, "analyst", "shardgate");
        assertThat(rows(analyst, "SELECT currentUser(), tcpPort()"))
                .containsExactly("reader\t" + cluster.server(2).tcpPort());
        assertThat(insert(analyst, 1).code()).isEqualTo(ErrorCode.ACCESS_DENIED.number());

        NativeClient producer = connect(gateway, "producer", "shardgate");
        assertThat(insert(producer, 1).orThrow().writtenRows()).isEqualTo(1);
        assertThat(producer.query("SELECT 1").text()).contains("producer has no login");

        NativeClient outsider = connect(gateway, "outsider", "shardgate");
        assertThat(insert(outsider, 1).text()).contains("needs a grant on");
        assertThat(outsider.query("SYSTEM FLUSH DISTRIBUTED events").text()).contains("needs a grant on");
        assertThat(outsider.query("SYSTEM STOP DISTRIBUTED SENDS").text()).contains("needs a grant on all tables");
        assertThat(rows(analyst, "SELECT count() > 0 FROM system.distribution_queue"))
                .containsExactly("1");
        assertThat(rows(outsider, "SELECT count() FROM system.distribution_queue"))
                .containsExactly("0");
        assertThat(outsider.query("SHOW TABLES").text()).contains("logins.outsider.trust-grants=true");
    }

    @Test
    void whatClickHouseWritesForAUserCountsAgainstItsQuotaInBothProtocols() throws IOException {
        ClusterMember gateway = cluster.newGateway("with-quotas");
        String hash = cluster.shard(1).run("SELECT hex(SHA256('own'))");
        for (String user : List.of("tcp", "http")) {
            gateway.with("shardgate.security.users." + user + ".password-hash", hash)
                    .with("shardgate.security.users." + user + ".roles", "admin")
                    .with("shardgate.security.users." + user + ".quota.rows-per-second", 1)
                    .with("shardgate.clickhouse.logins." + user + ".user", "default");
        }
        gateway.start();
        NativeClient tcp = connect(gateway, "tcp", "own");
        Producer http =
                Producer.of(gateway, cluster.database()).with("user", "http").with("password", "own");
        String sql = "INSERT INTO events SELECT number, 'a' FROM numbers(1000)";

        tcp.query(sql).orThrow();
        http.run(sql);

        assertThat(tcp.query(sql).code()).isEqualTo(ErrorCode.QUOTA_EXCEEDED.number());
        assertThat(http.refusalOf(sql).code()).isEqualTo(ErrorCode.QUOTA_EXCEEDED);
        assertThat(http.run("SELECT 1")).isEqualTo("1");
    }

    @Test
    void aQueryEndsInClickHouseWhenItsClientCancelsOrLeaves() throws IOException {
        startSlowQuery();
        assertThat(client.send(ClientPackets.CANCEL).readUntil("EndOfStream").code())
                .isZero();
        await().until(() -> cluster.shard(1).number(RUNNING) == 0);

        startSlowQuery();
        client.close();
        await().until(() -> cluster.shard(1).number(RUNNING) == 0);
    }

    @Test
    void aLostServerEndsOnlyTheSessionsThatItHeld() throws IOException {
        NativeClient withSession = connect(cluster.gatewayMember(), "default", "");
        withSession.query("CREATE TEMPORARY TABLE mine (a UInt8)").orThrow();
        assertThat(rows(withSession, "SELECT count() FROM mine")).containsExactly("0");
        startSlowQuery();

        cluster.server(1).kill();

        assertThat(client.readUntil("EndOfStream").code()).isEqualTo(ErrorCode.NETWORK_ERROR.number());
        assertThat(rows(client, "SELECT tcpPort()"))
                .containsExactly(String.valueOf(cluster.server(2).tcpPort()));
        assertThat(withSession.query("SELECT 1").code()).isEqualTo(ErrorCode.SESSION_NOT_FOUND.number());
        assertThat(rows(withSession, "SELECT 1")).containsExactly("1");
        insert(client, 1).orThrow();
    }

    private void startSlowQuery() throws IOException {
        client.send(client.packets().query(SLOW, Map.of()));
        await().until(() -> cluster.shard(1).number(RUNNING) == 1);
    }

    private NativeClient connect(ClusterMember gateway, String user, String password) throws IOException {
        NativeClient opened = new NativeClient(gateway.tcpPort(), ClientPackets.LATEST);
        clients.add(opened);
        opened.hello(cluster.database(), user, password).orThrow();
        return opened;
    }

    private static Answer insert(NativeClient client, int id) throws IOException {
        return client.insert(
                "INSERT INTO events VALUES", Map.of(), client.packets().rows(COLUMNS, List.of(List.of(id, "a"))));
    }

    private static List<String> rows(NativeClient client, String sql) throws IOException {
        return client.query(sql).orThrow().rows();
    }
}
