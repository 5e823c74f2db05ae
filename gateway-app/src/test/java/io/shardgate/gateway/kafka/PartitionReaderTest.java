package io.shardgate.gateway.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeShards;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry;
import io.shardgate.gateway.kafka.checkpoint.ZooKeeperForkRegistry;
import io.shardgate.gateway.kafka.delivery.OffsetDelivery;
import io.shardgate.gateway.kafka.delivery.RangeDelivery;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionCounter;
import io.shardgate.protocol.Piece;
import io.shardgate.settings.StatementSettings;
import io.shardgate.type.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
    private final FixedCluster cluster = new FixedCluster("id", 1, 1);
    private final FakeShards shards = new FakeShards();
    private final FakePartition kafka = new FakePartition();
    private ForkRegistry forks;
    private FakeConsumer consumer;

    @TempDir
    Path scratch;

    @Test
    void nothingIsSentUntilKafkaHasTheCommitOfItsRange() {
        run(() -> {
            consumer.consumeFor(100);
            kafka.produce("10", "11", "12");
            consumer.acceptsCommits = false;
            consumer.consumeFor(1000);
            assertThat(shards.requests()).isEmpty();
            assertThat(consumer.reader.pendingCommit().orElseThrow().metadata()).contains("\"end\":3");

            consumer.acceptsCommits = true;
            consumer.consumeFor(1000);
            assertThat(shards.ids()).containsExactly(List.of(10L, 12L), List.of(11L));
            assertThat(kafka.commits).extracting(OffsetAndMetadata::offset).containsExactly(0L, 0L, 3L);
            assertThat(kafka.lastCommit().metadata()).doesNotContain("\"end\"");
            assertThat(consumer.status().count(PartitionCounter.ROWS)).isEqualTo(3);
        });
    }

    @Test
    void theMetadataOfARangeHasNoSeal() {
        run(() -> {
            kafka.produce("10");
            consumer.consumeAll();

            assertThat(kafka.commits.get(1).metadata())
                    .containsPattern(
                            "\"range\":\\{\"end\":1,\"routing\":\\{.*},\"shardingKey\":\"id\",\"schemaVersion\":\\d+,\"clockMicros\":\\d+,\"leaderEpoch\":null}");
        });
    }

    @Test
    void aNewOwnerRepeatsAnUnconfirmedRangeExactlyBeforeLaterRecords() {
        run(() -> {
            shards.answerWith(
                    piece -> FixedCluster.idsIn(piece).contains(11L) ? FakeShards.UNKNOWN : FakeShards.STORED);
            kafka.produce("10", "11");
            consumer.consumeFor(400);
            assertThat(consumer.status().pauseReason()).isEqualTo("Shard 2: No answer");
            assertThat(kafka.lastCommit().offset()).isZero();
            UUID source = shards.requests().get(0).batch().source();

            kafka.produce("12", "13");
            shards.requests().clear();
            shards.answerWith(piece -> FakeShards.STORED);
            assignAnew();
            consumer.consumeFor(1000);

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
    void aRangeThatIsRepeatedAfterAnExchangeGoesToItsFormerTable() {
        run(() -> {
            cluster.run("CREATE TABLE spare (other String, id UInt64) ENGINE = MergeTree ORDER BY id");
            UUID former = cluster.schema().storageOf(FixedCluster.EVENTS).id();
            shards.answerWith(piece -> FakeShards.UNKNOWN);
            kafka.produce("10");
            consumer.consumeFor(400);

            cluster.run("EXCHANGE TABLES events_local AND spare");
            kafka.produce("12");
            List<Piece> pieces = new ArrayList<>();
            shards.answerWith(piece -> {
                pieces.add(piece);
                return FakeShards.STORED;
            });
            assignAnew();
            consumer.consumeFor(1000);

            assertThat(pieces)
                    .filteredOn(piece -> piece.rows().rows() > 0)
                    .map(piece -> List.of(
                            FixedCluster.idsIn(piece),
                            piece.tableIn(cluster.schema()).orElseThrow().id(),
                            piece.rows().fields().get(0).id()))
                    .containsExactly(
                            List.of(List.of(10L), former, 1),
                            List.of(
                                    List.of(12L),
                                    cluster.schema()
                                            .storageOf(FixedCluster.EVENTS)
                                            .id(),
                                    2));
        });
    }

    @Test
    void withoutADeadLetterTopicItPausesAtAnUnreadableRecord() {
        run(() -> {
            kafka.produce("10", "ten", "12");
            consumer.consumeFor(1000);

            assertThat(idsAt(1)).containsExactly(10L);
            assertThat(kafka.lastCommit().offset()).isEqualTo(1);
            assertThat(consumer.status().pauseReason()).startsWith("The record at offset 1 is unreadable");
        });
    }

    @Test
    void offsetsThatRetentionRemovedAreReported() {
        run(() -> {
            consumer.consumeFor(100);
            kafka.produce("10", "12", "14");
            kafka.firstOffset = 2;
            assignAnew();
            consumer.consumeFor(1000);

            assertThat(idsAt(1)).containsExactly(14L);
            assertThat(consumer.status().count(PartitionCounter.LOST_OFFSETS)).isEqualTo(2);
        });
    }

    @Test
    void recordsThatReplaceTruncatedOnesGoUnderANewSource() {
        run(() -> {
            kafka.produce("10", "12");
            consumer.consumeFor(1000);
            UUID before = shards.requests().get(0).batch().source();

            kafka.values.set(1, "20");
            consumer.reader.noteOutOfRange(2, 1);
            consumer.consumeFor(1000);

            FakeShards.Request last = shards.requests().stream()
                    .filter(sent -> sent.ids().contains(20L))
                    .findAny()
                    .orElseThrow();
            assertThat(idsAt(1)).containsExactly(10L, 12L, 20L);
            assertThat(last.batch().source()).isNotEqualTo(before);
            assertThat(kafka.lastCommit().metadata())
                    .contains(last.batch().source().toString());
            assertThat(consumer.status().warning().orElseThrow().text())
                    .startsWith("Kafka has truncated the partition at offset 1,");
        });
    }

    @Test
    void aRangeThatIsRepeatedAcrossAnAlterIsReadAsItWasPlanned() {
        run(() -> {
            alterBoth("ADD COLUMN gone String, ADD COLUMN n UInt16, ADD CONSTRAINT odd CHECK n % 2 = 1");
            shards.answerWith(piece -> FakeShards.UNKNOWN);
            kafka.produce("10,x,5", "11,y,7");
            consumer.consumeFor(400);
            List<List<Field>> planned = fieldsSent();

            alterBoth("DROP COLUMN gone, RENAME COLUMN n TO m");
            alterBoth("MODIFY COLUMN m UInt8 FIRST");
            shards.requests().clear();
            shards.answerWith(piece -> FakeShards.STORED);
            assignAnew();
            consumer.consumeFor(1000);
            assertThat(fieldsSent()).isEqualTo(planned);

            kafka.produce("9,12");
            consumer.consumeFor(1000);
            assertThat(idsAt(1)).containsExactly(10L, 12L);
            assertThat(idsAt(2)).containsExactly(11L);
        });
    }

    private void alterBoth(String change) {
        cluster.run("ALTER TABLE events_local " + change);
        cluster.run("ALTER TABLE events " + change);
    }

    private List<List<Field>> fieldsSent() {
        return shards.requests().stream()
                .flatMap(sent -> sent.batch().items().stream())
                .map(item -> item.piece().unpack().rows().fields())
                .distinct()
                .toList();
    }

    private void run(FakeMachine.Scenario scenario) {
        machine.run(() -> {
            forks = new ZooKeeperForkRegistry(machine.newZooKeeper());
            assignAnew();
            scenario.run();
        });
    }

    private void assignAnew() {
        // It sends to the shards one by one.
        RangeDelivery delivery = new OffsetDelivery(
                new ReplicaFailover(cluster, shards, machine.clock()),
                cluster,
                new MemoryBudget(1 << 30),
                Runnable::run);
        consumer = new FakeConsumer(machine, kafka, SOURCE, cluster, delivery, forks, scratch);
    }

    private List<Long> idsAt(int shard) {
        return shards.requests().stream()
                .filter(sent -> sent.shard() == shard)
                .flatMap(sent -> sent.ids().stream())
                .toList();
    }
}
