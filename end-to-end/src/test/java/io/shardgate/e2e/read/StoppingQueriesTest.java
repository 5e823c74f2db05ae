package io.shardgate.e2e.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** A query ends, on the gateway and on the shards, when it is killed or its client leaves. None would end by itself. */
@Tag("slow")
class StoppingQueriesTest {
    /** Each shard counts for ever before its first row. */
    private static final String ENDLESS = "SELECT max(n) FROM endless";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;
    private String id;

    @BeforeEach
    void createTables() {
        gateway = cluster.gateway();
        id = cluster.database();
        gateway.run("""
                CREATE VIEW endless_local AS SELECT max(number) AS n FROM system.numbers;
                CREATE TABLE endless (n UInt64) ENGINE = Distributed(default, currentDatabase(), endless_local);
                CREATE TABLE t_local (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n;
                CREATE TABLE t AS t_local ENGINE = Distributed(default, currentDatabase(), t_local, n)
                """);
    }

    @Test
    void killQueryReachesAnotherGatewayAndItsShards() {
        Producer second = cluster.secondGateway();
        CompletableFuture<ShardgateException> failure = start(second.with("skip_unavailable_shards", 1), ENDLESS);
        awaitOnShards(TestCluster.SHARDS);

        assertThat(gateway.run("KILL QUERY WHERE query_id = '" + id + "' TEST")).startsWith("unknown_status\t" + id);
        assertThat(gateway.run("KILL QUERY WHERE query LIKE '%endless%' SYNC"))
                .isEqualTo("finished\t" + id + "\tdefault\t" + ENDLESS);

        assertThat(failure.join().code()).isEqualTo(ErrorCode.QUERY_WAS_CANCELLED);
        assertThat(failure.join()).hasMessageContaining("KILL QUERY");
        awaitOnShards(0);
    }

    @Test
    void killingOneShardsPartFailsTheWholeQuery() {
        CompletableFuture<ShardgateException> failure = start(gateway.with("skip_unavailable_shards", 1), ENDLESS);
        awaitOnShards(TestCluster.SHARDS);

        for (int replica = 1; replica <= TestCluster.REPLICAS; replica++) {
            cluster.node(1, replica).run("KILL QUERY WHERE initial_query_id = '" + id + "'");
        }

        assertThat(failure.join().code()).isEqualTo(ErrorCode.QUERY_WAS_CANCELLED);
        awaitOnShards(0);
    }

    @Test
    void aQueryInDuckDbIsListedAndKilledOverRest() {
        CompletableFuture<ShardgateException> failure = start(
                gateway,
                "SELECT sum(a.number + b.number + c.number) FROM numbers(100000) a, numbers(100000) b, numbers(100000) c");
        await().until(() ->
                gateway.number("SELECT count() FROM system.processes WHERE elapsed > 0.5 AND query_id = '" + id + "'")
                        == 1);
        JsonNode running = gateway.get("/api/v1/queries").get("queries").get(0);
        String route = "/api/v1/queries/" + running.get("processId").asString();

        assertThat(running.get("queryId").asString()).isEqualTo(id);
        assertThat(gateway.call("DELETE", route).statusCode()).isEqualTo(204);
        assertThat(failure.join().code()).isEqualTo(ErrorCode.QUERY_WAS_CANCELLED);
        assertThat(gateway.call("DELETE", route).statusCode()).isEqualTo(404);
    }

    @Test
    void anHttpClientThatLeavesStopsItsInsertSelectWhichStoresNothing() throws IOException {
        String sql = "INSERT INTO t SETTINGS min_insert_block_size_rows = 1, max_block_size = 1"
                + " SELECT number FROM numbers(10) UNION ALL " + ENDLESS;
        try (Socket client = post(sql)) {
            awaitOnShards(TestCluster.SHARDS);
        }

        awaitOnShards(0);
        awaitLoggedAsCancelled();
        gateway.run("SYSTEM FLUSH DISTRIBUTED t");
        assertThat(gateway.count("t")).isZero();
    }

    @Test
    void aMutationOutlivesItsClientAndCannotBeKilled() throws IOException {
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS t; INSERT INTO t VALUES (1), (2), (3)");
        gateway.run("SYSTEM START DISTRIBUTED SENDS t; SYSTEM FLUSH DISTRIBUTED t; SYSTEM STOP MERGES t_local");
        String sql = "ALTER TABLE t_local DELETE WHERE n IN (SELECT n FROM t) SETTINGS mutations_sync = 2";
        try (Socket client = post(sql)) {
            await().until(() ->
                    gateway.run("KILL QUERY WHERE query_kind = 'Alter'").startsWith("cant_cancel"));
        }
        gateway.run("SYSTEM START MERGES t_local");

        await().until(() -> gateway.run(logged("type")).equals("QueryFinish"));
        assertThat(gateway.count("t")).isZero();
    }

    @Test
    void aNativeClientIsToldOfAKillAndStopsItsQueryByLeaving() throws IOException {
        try (NativeClient client =
                NativeClient.connect(cluster.local().gateway().tcpPort(), ClientPackets.LATEST, cluster.database())) {
            client.send(client.packets().query(ENDLESS, Map.of()));
            id = await().until(
                            () -> gateway.run("SELECT query_id FROM system.processes WHERE interface = 1"),
                            found -> !found.isEmpty());
            awaitOnShards(TestCluster.SHARDS);
            gateway.run("KILL QUERY WHERE query_id = '" + id + "'");

            assertThat(client.readUntil("EndOfStream").code()).isEqualTo(ErrorCode.QUERY_WAS_CANCELLED.number());

            client.send(client.packets().query(ENDLESS, Map.of()));
            id = await().until(
                            () -> gateway.run("SELECT query_id FROM system.processes WHERE interface = 1"),
                            found -> !found.isEmpty());
            awaitOnShards(TestCluster.SHARDS);
        }

        awaitOnShards(0);
        awaitLoggedAsCancelled();
    }

    @Test
    void anHttp2ClientStopsItsQueryByResettingTheStream() throws IOException {
        URI url = cluster.local()
                .gateway("http2-gateway")
                .with(Clock.class, cluster.clock())
                .with("shardgate.zookeeper.join-timeout", "60s")
                .with("server.http2.enabled", true)
                .start()
                .url();
        HttpClient client =
                HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        HttpRequest ping = HttpRequest.newBuilder(url.resolve("/ping")).build();
        assertThat(client.sendAsync(ping, HttpResponse.BodyHandlers.discarding())
                        .join()
                        .version())
                .isEqualTo(HttpClient.Version.HTTP_2);
        Future<?> answer = client.sendAsync(
                HttpRequest.newBuilder(url.resolve("/?query_id=" + id + "&database=" + cluster.database()))
                        .POST(HttpRequest.BodyPublishers.ofString(ENDLESS))
                        .build(),
                HttpResponse.BodyHandlers.discarding());
        // By then the gateway has looked at the open stream, and has left the query alone.
        await().until(() -> gateway.number(
                        "SELECT count() FROM system.processes WHERE elapsed > 1 AND NOT is_cancelled AND query_id = '"
                                + id + "'")
                == 1);

        answer.cancel(true);

        awaitOnShards(0);
        awaitLoggedAsCancelled();
    }

    @Test
    void theShardsStopAtTheQuerysTimeLimit() {
        assertThat(start(gateway.with("max_execution_time", 0.5), ENDLESS)
                        .join()
                        .code())
                .isEqualTo(ErrorCode.TIMEOUT_EXCEEDED);

        awaitOnShards(0);
    }

    private CompletableFuture<ShardgateException> start(Producer server, String sql) {
        return CompletableFuture.supplyAsync(
                () -> server.with("query_id", id).refusalOf(sql), task -> new Thread(task).start());
    }

    private Socket post(String sql) throws IOException {
        URI url = gateway.server().get();
        Socket socket = new Socket(url.getHost(), url.getPort());
        socket.getOutputStream()
                .write(("POST /?query_id=" + id + "&database=" + cluster.database() + " HTTP/1.1\r\nHost: localhost\r\n"
                                + "Content-Length: " + sql.length() + "\r\n\r\n" + sql)
                        .getBytes(UTF_8));
        return socket;
    }

    private void awaitOnShards(int parts) {
        String count =
                "SELECT count() FROM system.processes WHERE NOT is_initial_query AND initial_query_id = '" + id + "'";
        await().until(() -> IntStream.range(0, TestCluster.SHARDS * TestCluster.REPLICAS)
                        .mapToLong(
                                node -> cluster.node(1 + node / TestCluster.REPLICAS, 1 + node % TestCluster.REPLICAS)
                                        .number(count))
                        .sum()
                == parts);
    }

    private void awaitLoggedAsCancelled() {
        await().until(() -> gateway.run(logged("exception_code")).equals("394"));
    }

    private String logged(String column) {
        return "SELECT " + column + " FROM system.query_log WHERE query_id = '" + id + "'";
    }
}
