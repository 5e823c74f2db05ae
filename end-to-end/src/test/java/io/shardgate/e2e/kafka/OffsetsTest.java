package io.shardgate.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.ClusterView;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.kafka.TestTopic.Reader;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Offsets that change behind a source's back. */
@Tag("slow")
class OffsetsTest {
    @RegisterExtension
    @Order(1)
    final TestCluster cluster = new TestCluster();

    @RegisterExtension
    @Order(2)
    final TestTopic kafka = new TestTopic(cluster);

    private Topic topic;
    private Reader first;

    @BeforeEach
    void storeThirty() {
        IdTable.create(cluster.gateway());
        topic = kafka.topic().create(1);
        topic.sendIds(0, 30);
        first = kafka.read(Map.of());
        topic.awaitCommitted(30);
    }

    @Test
    void aRewindStoresNothingTwiceAndIsReported() {
        first.stop();
        topic.resetTo(10);
        topic.sendIds(30, 40);

        Reader reader = kafka.read(Map.of());

        reader.awaitStatus("current_offset, rows, rewound_rows", "40\t10\t20");
        IdTable.assertStoredOnce(cluster, 40);
        assertThat(reader.health()).contains("DEGRADED", "raise the epoch");
        cluster.clock().advance(Duration.ofMinutes(61));
        assertThat(reader.health()).contains("UP");
    }

    @Test
    void aHigherEpochReplaysTheTopicAndHaltsALowerOne() {
        first.stop();

        Reader replay = kafka.read(Map.of("epoch", 1));
        replay.awaitStatus("current_offset, rows", "30\t30");
        replay.stop();

        kafka.read(Map.of()).awaitPause("The group is at epoch 1");
        assertThat(cluster.gateway().run("SELECT count(), uniqExact(id) FROM events"))
                .isEqualTo("60\t30");
    }

    @Test
    void theReleasedMetadataOfATopicThatHasGainedAnIdIsFollowed() {
        first.stop();
        topic.sendIds(30, 50);
        topic.resetTo(new OffsetAndMetadata(30, """
                shardgate:{"format":1,"content":{"epoch":0,"source":"%s","offset":30,"mayBeRewound":false,\
                "range":{"end":40,"routing":{"revision":3,"weights":[1,1,1],"internalReplication":"auto"},\
                "shardingKey":"id","schemaVersion":%d,"clockMicros":0}}}""".formatted(
                topic.releasedSourceWithoutId(),
                cluster.local().gateway().bean(ClusterView.class).schema().version())));

        kafka.read(Map.of()).awaitStatus("current_offset, rows, rewound_rows", "50\t20\t0");

        IdTable.assertStoredOnce(cluster, 50);
    }

    @Test
    void whatRetentionRemovedIsReported() {
        first.stop();
        topic.sendIds(30, 50);
        topic.removeBelow(45);

        Reader reader = kafka.read(Map.of());

        reader.awaitStatus("current_offset, rows, lost_offsets", "50\t5\t15");
        assertThat(reader.health()).contains("DEGRADED", "removed offsets 30 to 44");
        assertThat(reader.metric("lost_offsets_total")).isEqualTo(15);
    }

    @Test
    void aTopicThatIsCreatedAnewIsAnotherSource() {
        topic.createAnew();
        topic.sendIds(30, 100);

        topic.awaitCommitted(70);
        IdTable.assertStoredOnce(cluster, 100);
    }
}
