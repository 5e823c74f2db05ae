package io.shardgate.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.client.BatchTransport;
import io.shardgate.client.HttpBatchTransport;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.kafka.TestTopic.Reader;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.local.ClusterMember;
import io.shardgate.protocol.PieceOutcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A range is packed in portions, and a shard gets their pieces in one batch. No piece may pass one that failed. */
@Tag("slow")
class LargeRangesTest {
    private static final int RECORDS = 6000;
    /** Each record is padded, and each poll is then a portion. */
    private static final Map<String, ?> SOURCE = Map.of(
            "spring.kafka.consumer.max-poll-records",
            1100,
            "spring.kafka.consumer.properties.max.partition.fetch.bytes",
            8 << 20);

    @RegisterExtension
    @Order(1)
    final TestCluster cluster = new TestCluster();

    @RegisterExtension
    @Order(2)
    final TestTopic kafka = new TestTopic(cluster);

    private Topic topic;

    @BeforeEach
    void fillTopic() {
        IdTable.create(cluster.gateway());
        topic = kafka.topic().create(1);
        topic.send(IntStream.range(0, RECORDS)
                .mapToObj(id -> topic.record(0, "{\"id\":" + id + "}" + " ".repeat(1000))));
    }

    @Test
    void aShardTakesNothingAfterAPieceThatItRefused() {
        Producer gateway = cluster.gateway();
        gateway.run("CREATE MATERIALIZED VIEW picky ENGINE = ReplicatedMergeTree ORDER BY n"
                + " AS SELECT intDiv(1, id - 4) AS n FROM events_local");

        Reader reader = kafka.read(SOURCE);
        reader.awaitPause("Shard 2", "picky");
        assertThat(gateway.count("events WHERE _shard_num = 2")).isZero();

        gateway.run("DROP TABLE picky");
        topic.awaitCommitted(RECORDS);
        IdTable.assertStoredOnce(cluster, RECORDS);
    }

    @Test
    void noOtherReplicaIsOfferedThePiecesAfterARefusedOne() {
        AtomicBoolean hasRefused = new AtomicBoolean();
        ClusterMember usual = cluster.local().gateway();
        BatchTransport real = new HttpBatchTransport(usual.bean(NodeClient.class));
        BatchTransport refusingOnce = (replica, batch) -> {
            if (batch.items().size() == 1 || hasRefused.getAndSet(true)) {
                return real.send(replica, batch);
            }
            List<PieceOutcome> outcomes = new ArrayList<>(Collections.nCopies(
                    batch.items().size(), new PieceOutcome.Deferred(ErrorCode.NETWORK_ERROR.exception("Not now"))));
            outcomes.set(0, new PieceOutcome.Refused(ErrorCode.INCORRECT_DATA.exception("Not this one")));
            return outcomes;
        };

        kafka.read(
                SOURCE,
                member -> member.with(
                        ReplicaFailover.class,
                        new ReplicaFailover(usual.bean(ClusterView.class), refusingOnce, cluster.clock())));
        topic.awaitCommitted(RECORDS);

        assertThat(hasRefused).isTrue();
        IdTable.assertStoredOnce(cluster, RECORDS);
    }

    @Test
    void theRecordsBeforeAnUnreadableOneDoNotWaitForIt() {
        topic.send("not JSON", "{\"id\": " + RECORDS + "}");

        Reader reader = kafka.read(SOURCE);

        reader.awaitPause("offset " + RECORDS + " is unreadable");
        assertThat(topic.committed()).isEqualTo(RECORDS);
        IdTable.assertStoredOnce(cluster, RECORDS);
    }
}
