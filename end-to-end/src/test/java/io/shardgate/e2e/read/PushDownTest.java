package io.shardgate.e2e.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PushDownTest {
    private static final long ROWS = 10_000_000;
    private static final double MEGABYTE = 1_000_000;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aggregatesOfTenMillionRowsMoveUnderAMegabyteFromTheShards() {
        Producer gateway = cluster.gateway();
        gateway.run("CREATE TABLE local (id UInt32, kind UInt16) ENGINE = ReplicatedMergeTree ORDER BY tuple()");
        gateway.run("CREATE TABLE t AS local ENGINE = Distributed(my_cluster, {db}, local, id)");
        gateway.inForeground().run("INSERT INTO t SELECT number, number % 1000 FROM numbers(" + ROWS + ")");
        double before = bytesFromShards();

        assertThat(gateway.count("t")).isEqualTo(ROWS);
        assertThat(gateway.run("SELECT kind, count(), avg(id) FROM t GROUP BY kind ORDER BY kind")
                        .lines())
                .hasSize(1000)
                .startsWith("0\t10000\t4999500")
                .endsWith("999\t10000\t5000499");

        double afterAggregates = bytesFromShards();
        assertThat(afterAggregates - before).isLessThan(MEGABYTE);

        // The same meter does see rows that have to travel.
        gateway.run("SELECT median(intHash64(id)) FROM t WHERE kind < 20");
        assertThat(bytesFromShards() - afterAggregates).isGreaterThan(MEGABYTE);
    }

    private double bytesFromShards() {
        return cluster.local()
                .gateway()
                .bean(MeterRegistry.class)
                .get("shardgate.gateway.read.received")
                .counter()
                .count();
    }
}
