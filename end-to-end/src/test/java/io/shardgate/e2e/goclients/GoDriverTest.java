package io.shardgate.e2e.goclients;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.goclients.GoDriver.Transport;
import io.shardgate.error.ErrorCode;
import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.WireBlock;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What an application does with clickhouse-go, over each protocol and compression. */
class GoDriverTest {
    private static final int ROWS = 600;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aBatchComesBackAsItWasSent() throws IOException {
        cluster.gateway().run("""
                CREATE TABLE visits_local (
                  id UInt32, page LowCardinality(String), tags Map(LowCardinality(String), String),
                  twice UInt64 MATERIALIZED id * 2, next ALIAS id + 1, at DateTime64(3, 'Asia/Tokyo')
                ) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE visits AS visits_local ENGINE = Distributed(my_cluster, {db}, visits_local, id)""");
        for (Transport transport : Transport.values()) {
            int first = (int) cluster.gateway().count("visits");
            // There are too many pages for keys of one byte, and the dictionary of the tags has no entry at all.
            List<List<Object>> rows = IntStream.range(first, first + ROWS)
                    .mapToObj(id -> List.<Object>of(id, id % 7 == 0 ? "" : "/pagé/" + id, Map.of(), 1000L * id + 1))
                    .toList();
            try (GoDriver driver = connect(transport)) {
                driver.sendBatch("visits", List.of(), rows).orThrow();
                Answer result = driver.send(
                        "SELECT * FROM visits WHERE id >= {first:UInt32} ORDER BY id",
                        Map.of("param_first", "" + first, "max_block_size", "250"));

                assertThat(result.orThrow().rows())
                        .as(transport.name())
                        .isEqualTo(new WireBlock(result.columns(), rows).lines());
                assertThat(result.columns()).last().isEqualTo("at DateTime64(3, 'Asia/Tokyo')");
            }
        }
        assertThat(cluster.gateway().run("SELECT *, twice FROM visits WHERE id = 3001"))
                .isEqualTo("3001\t/pagé/3001\t{}\t1970-01-01 09:50:01.001\t6002");
    }

    @Test
    void anEmptyResultHasItsColumnsAndAFailureHasItsCode() throws IOException {
        for (Transport transport : Transport.values()) {
            try (GoDriver driver = connect(transport)) {
                Answer empty = driver.send("SELECT number FROM numbers(0)", Map.of());

                assertThat(empty.columns()).containsExactly("number UInt64");
                assertThat(empty.rows()).isEmpty();
                assertThat(driver.sendBatch("absent", List.of("id"), List.of()).code())
                        .isEqualTo(ErrorCode.UNKNOWN_TABLE.number());
            }
        }
    }

    @Test
    void anAsynchronousInsertHasItsValuesInTheStatement() throws IOException {
        cluster.gateway().run("CREATE TABLE notes (text String) ENGINE = ReplicatedMergeTree ORDER BY text");
        for (Transport transport : List.of(Transport.TCP_LZ4, Transport.HTTP_LZ4)) {
            try (GoDriver driver = connect(transport)) {
                driver.send(
                                "INSERT INTO notes VALUES ('" + transport + "')",
                                Map.of("async_insert", "1", "wait_for_async_insert", "1"))
                        .orThrow();
            }
        }
        assertThat(cluster.gateway().run("SELECT * FROM notes ORDER BY 1")).isEqualTo("HTTP_LZ4\nTCP_LZ4");
    }

    private GoDriver connect(Transport transport) throws IOException {
        return transport.connect(
                cluster.local().gateway(), cluster.database(), Map.of("distributed_foreground_insert", "true"));
    }
}
