package io.shardgate.gateway.kafka;

import static io.shardgate.gateway.fixture.FakeMachine.millis;
import static io.shardgate.gateway.fixture.FakeMachine.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeShards;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.gateway.kafka.checkpoint.ZooKeeperForkRegistry;
import io.shardgate.gateway.kafka.client.DeadLetterPublisher;
import io.shardgate.gateway.kafka.client.KafkaClients;
import io.shardgate.gateway.kafka.delivery.OffsetDelivery;
import io.shardgate.gateway.kafka.source.KafkaMemoryLimits;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionCounter;
import io.shardgate.gateway.kafka.status.PartitionStats;
import io.shardgate.gateway.kafka.status.PartitionStatus;
import io.shardgate.settings.StatementSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;

class PartitionReaderTest {
    private static final KafkaSource SOURCE = new KafkaSource(
            List.of(FakePartition.PARTITION.topic()),
            FixedCluster.EVENTS,
            InputFormat.named("CSV"),
            StatementSettings.DEFAULTS,
            "group",
            null,
            0);

    private final FakeMachine machine = new FakeMachine();
    private final FakeShards shards = new FakeShards();
    private final FakePartition kafka = new FakePartition();
    private IngestionContext context;
    private PartitionReader reader;
    private boolean acceptsCommits = true;

    @TempDir
    Path scratch;

    @Test
    void nothingIsSentUntilKafkaHasTheCommitOfItsRange() {
        run(() -> {
            consumeFor(100);
            kafka.produce("10", "11", "12");
            acceptsCommits = false;
            consumeFor(1000);
            assertThat(shards.requests()).isEmpty();
            assertThat(reader.pendingCommit().orElseThrow().metadata()).contains("\"end\":3");

            acceptsCommits = true;
            consumeFor(1000);
            assertThat(shards.ids()).containsExactly(List.of(10L, 12L), List.of(11L));
            assertThat(kafka.commits).extracting(OffsetAndMetadata::offset).containsExactly(0L, 0L, 3L);
            assertThat(kafka.lastCommit().metadata()).doesNotContain("\"end\"");
            assertThat(status().count(PartitionCounter.ROWS)).isEqualTo(3);
        });
    }

    @Test
    void aNewOwnerRepeatsAnUnconfirmedRangeExactlyBeforeLaterRecords() {
        run(() -> {
            shards.answerWith(
                    piece -> FixedCluster.idsIn(piece).contains(11L) ? FakeShards.UNKNOWN : FakeShards.STORED);
            kafka.produce("10", "11");
            consumeFor(400);
            assertThat(status().pauseReason()).isEqualTo("Shard 2: No answer");
            assertThat(kafka.lastCommit().offset()).isZero();
            UUID source = shards.requests().get(0).batch().source();

            kafka.produce("12", "13");
            shards.requests().clear();
            shards.answerWith(piece -> FakeShards.STORED);
            assignAnew();
            consumeFor(1000);

            assertThat(shards.requests())
                    .extracting(FakeShards.Request::numbers)
                    .containsExactly(List.of(1L), List.of(1L), List.of(3L), List.of(3L));
            assertThat(idsAt(1)).containsExactly(10L, 12L);
            assertThat(idsAt(2)).containsExactly(11L, 13L);
            assertThat(shards.requests())
                    .extracting(sent -> sent.batch().source())
                    .containsOnly(source);
            assertThat(kafka.lastCommit().offset()).isEqualTo(4);
        });
    }

    @Test
    void withoutADeadLetterTopicItPausesAtAnUnreadableRecord() {
        run(() -> {
            kafka.produce("10", "ten", "12");
            consumeFor(1000);

            assertThat(idsAt(1)).containsExactly(10L);
            assertThat(kafka.lastCommit().offset()).isEqualTo(1);
            assertThat(status().pauseReason()).startsWith("The record at offset 1 is unreadable");
        });
    }

    @Test
    void offsetsThatRetentionRemovedAreReported() {
        run(() -> {
            consumeFor(100);
            kafka.produce("10", "12", "14");
            kafka.firstOffset = 2;
            assignAnew();
            consumeFor(1000);

            assertThat(idsAt(1)).containsExactly(14L);
            assertThat(status().count(PartitionCounter.LOST_OFFSETS)).isEqualTo(2);
        });
    }

    @Test
    void recordsThatReplaceTruncatedOnesGoUnderANewSource() {
        run(() -> {
            kafka.produce("10", "12");
            consumeFor(1000);
            UUID before = shards.requests().get(0).batch().source();

            kafka.values.set(1, "20");
            reader.noteOutOfRange(2, 1);
            consumeFor(1000);

            FakeShards.Request last = shards.requests().stream()
                    .filter(sent -> sent.ids().contains(20L))
                    .findAny()
                    .orElseThrow();
            assertThat(idsAt(1)).containsExactly(10L, 12L, 20L);
            assertThat(last.batch().source()).isNotEqualTo(before);
            assertThat(kafka.lastCommit().metadata())
                    .contains(last.batch().source().toString());
            assertThat(status().warning().orElseThrow().text())
                    .startsWith("Kafka has truncated the partition at offset 1,");
        });
    }

    private void run(FakeMachine.Scenario scenario) {
        machine.run(() -> {
            FixedCluster cluster = new FixedCluster("id", 1, 1);
            KafkaMemoryLimits memory = new KafkaMemoryLimits(64 << 20, 1);
            // The reader opens no Kafka client, so the factories need no brokers. It sends to the shards one by one.
            context = new IngestionContext(
                    new KafkaClients(new DefaultKafkaConsumerFactory<>(Map.of()), memory, new UUID(0, 0)),
                    kafka,
                    new DeadLetterPublisher(new DefaultKafkaProducerFactory<>(Map.of()), memory),
                    new ZooKeeperForkRegistry(machine.newZooKeeper()),
                    cluster,
                    cluster.insertsInto(insert -> {
                        throw new AssertionError("Records do not go through the sink");
                    }),
                    new OffsetDelivery(
                            new ReplicaFailover(cluster, shards, machine.clock()),
                            cluster,
                            new MemoryBudget(1 << 30),
                            Runnable::run),
                    machine.scheduler(),
                    machine.clock(),
                    scratch);
            assignAnew();
            scenario.run();
        });
    }

    private void assignAnew() {
        if (reader != null) {
            reader.close();
        }
        reader = new PartitionReader(
                SOURCE,
                context,
                FakePartition.PARTITION,
                new PartitionStats("Partition 0", machine.clock()),
                position -> {});
    }

    /** Polls and commits for some simulated time, as a {@link SourceConsumer} does. */
    private void consumeFor(long millis) {
        for (long end = millis() + millis; millis() < end; pause(10)) {
            if (reader.wantsRecords()) {
                reader.buffer()
                        .add(
                                FakePartition.PARTITION,
                                kafka.fetch(reader.buffer().end()));
            }
            reader.advance(kafka.values.size(), false);
            reader.pendingCommit().filter(commit -> acceptsCommits).ifPresent(commit -> {
                kafka.commits.add(commit);
                reader.committed();
            });
        }
    }

    private List<Long> idsAt(int shard) {
        return shards.requests().stream()
                .filter(sent -> sent.shard() == shard)
                .flatMap(sent -> sent.ids().stream())
                .toList();
    }

    private PartitionStatus status() {
        return reader.status(kafka.values.size(), Optional.empty());
    }
}
