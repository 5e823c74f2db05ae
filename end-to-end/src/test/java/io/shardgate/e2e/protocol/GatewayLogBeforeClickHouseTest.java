package io.shardgate.e2e.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** In front of ClickHouse, the gateway logs what ClickHouse never sees, and can stop what it has passed on. */
@Tag("slow")
class GatewayLogBeforeClickHouseTest {
    private static final String SLOW = "SELECT max(sleepEachRow(0.1)) FROM numbers(3000) SETTINGS max_block_size = 1";
    private static final String RUNNING = "SELECT count() FROM system.processes WHERE query LIKE 'SELECT max(sleep%'";

    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    @Test
    void keepsTheInsertsThatItTakesAndRefuses() {
        cluster.createTables("events", "id UInt32", "id");
        Producer gateway = cluster.gateway();
        gateway.run("DROP TABLE IF EXISTS nothing");
        gateway.run("INSERT INTO events VALUES (1), (2)");
        gateway.postRows("events", "{\"id\": \"seven\"}");
        gateway.run("SELECT count() FROM events");

        assertThat(gateway.run("SELECT user, written_rows, exception_code FROM system.gateway_query_log"
                                + " WHERE current_database = '{db}' ORDER BY event_time_microseconds")
                        .lines())
                .containsExactly("default\t2\t0", "default\t0\t72");
        assertThat(gateway.get("/api/v1/failures").toString()).contains(cluster.database(), "seven");
    }

    @Test
    void stopsAQueryOfEitherProtocolInClickHouseAndTellsItsClient() throws IOException {
        Producer gateway = cluster.gateway();
        CompletableFuture<ShardgateException> failure =
                CompletableFuture.supplyAsync(() -> gateway.refusalOf(SLOW), task -> new Thread(task).start());
        killOverRest(gateway);
        assertThat(failure.join().code()).isEqualTo(ErrorCode.QUERY_WAS_CANCELLED);

        try (NativeClient client =
                NativeClient.connect(cluster.gatewayMember().tcpPort(), ClientPackets.LATEST, cluster.database())) {
            client.send(client.packets().query(SLOW, Map.of()));
            killOverRest(gateway);
            assertThat(client.readUntil("EndOfStream").code()).isEqualTo(ErrorCode.QUERY_WAS_CANCELLED.number());
        }
    }

    private void killOverRest(Producer gateway) {
        await().until(() -> runningInClickHouse() == 1);
        String process = gateway.get("/api/v1/queries")
                .get("queries")
                .get(0)
                .get("processId")
                .asString();
        assertThat(gateway.call("DELETE", "/api/v1/queries/" + process).statusCode())
                .isEqualTo(204);
        await().until(() -> runningInClickHouse() == 0);
    }

    private long runningInClickHouse() {
        return IntStream.rangeClosed(1, ClickHouseCluster.SHARDS)
                .mapToLong(shard -> cluster.shard(shard).number(RUNNING))
                .sum();
    }
}
