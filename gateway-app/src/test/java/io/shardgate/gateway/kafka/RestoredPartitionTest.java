package io.shardgate.gateway.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.backup.RestoreId;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.backup.TopicPosition;
import io.shardgate.client.BatchTransport;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeShards;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.gateway.kafka.checkpoint.ClusterCommits;
import io.shardgate.gateway.kafka.checkpoint.CommittedTopic;
import io.shardgate.gateway.kafka.checkpoint.PositionCapture;
import io.shardgate.gateway.kafka.checkpoint.RestoredPositions;
import io.shardgate.gateway.kafka.checkpoint.ZooKeeperForkRegistry;
import io.shardgate.gateway.kafka.delivery.OffsetDelivery;
import io.shardgate.gateway.kafka.delivery.RangeDelivery;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.schema.DatabaseCopy;
import io.shardgate.schema.ddl.DatabaseRestoration;
import io.shardgate.settings.StatementSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A reader whose table is restored, with shards that keep marks as the nodes do. */
class RestoredPartitionTest {
    private static final RestoreId RESTORE = new RestoreId(new UUID(7, 7), 1);

    private final FakeMachine machine = new FakeMachine();
    private final FakePartition kafka = new FakePartition();
    private final List<Shard> shards = List.of(new Shard(), new Shard());
    private FixedCluster cluster;
    private ZnodeStore znodes;
    private FakeConsumer consumer;

    @TempDir
    Path scratch;

    private static final class Shard {
        final Map<UUID, Long> marks = new HashMap<>();
        final List<Long> ids = new ArrayList<>();
        boolean isDown;

        PieceOutcome store(UUID source, Batch.Item item) {
            if (isDown) {
                return FakeShards.DEFERRED;
            }
            Piece piece = item.piece().unpack();
            for (int row = 0; row < piece.rows().rows(); row++) {
                if (piece.offsets().get(row) >= marks.getOrDefault(source, 0L)) {
                    ids.add(FixedCluster.idsIn(piece).get(row));
                }
            }
            marks.merge(source, item.number() + 1, Math::max);
            return FakeShards.STORED;
        }
    }

    private record Backup(
            DatabaseCopy database, List<StoreSnapshot> stores, List<List<Long>> ids, List<TopicPosition> kafka) {}

    @Test
    void shardsThatStoppedRangesApartEachGetExactlyTheRowsThatTheyLack() {
        run("rand()", () -> {
            Backup backup = backUpRangesApart();
            produceAndConsume();

            restore(backup, RESTORE);
            consumer.consumeFor(10_000);

            assertThat(allIds()).isEqualTo(LongStream.range(0, 80).boxed().toList());
        });
    }

    @Test
    void aNewGroupTakesThePositionOnceAndALaterResetOfItsOffsetsStands() {
        run("rand()", () -> {
            Backup backup = backUpRangesApart();
            restore(backup, RESTORE);
            kafka.commits.clear();
            assign("another-group");
            consumer.consumeAll();
            assertThat(allIds()).isEqualTo(LongStream.range(0, 60).boxed().toList());

            produce();
            kafka.commits.add(new OffsetAndMetadata(70));
            assign("another-group");
            consumer.consumeAll();

            assertThat(allIds()).hasSize(70).doesNotContain(60L, 69L).contains(70L, 79L);
        });
    }

    @Test
    void aPartitionThatTheBackupLacksIsReadFromItsStartDespiteItsOldMarks() {
        run("id", () -> {
            DatabaseCopy empty = DatabaseCopy.of(cluster.schema(), "default");
            UUID table = cluster.schema().storageOf(FixedCluster.EVENTS).id();
            produceAndConsume();

            restore(
                    new Backup(
                            empty,
                            List.of(),
                            List.of(List.of(), List.of()),
                            List.of(new TopicPosition(
                                    table, "group", "events", Uuid.ZERO_UUID.toString(), 0, Map.of()))),
                    RESTORE);
            consumer.consumeFor(10_000);

            assertThat(allIds()).isEqualTo(LongStream.range(0, 20).boxed().toList());
        });
    }

    @Test
    void aBackupThatIsTakenDuringTheRestoredRangeKeepsItsSeed() {
        run("rand()", () -> {
            restore(backUpRangesApart(), RESTORE);
            shards.get(0).isDown = true;
            consumer.awaitPause("Shard 1");
            Backup again = backUp(capture());

            restore(again, new RestoreId(RESTORE.backup(), 2));
            shards.get(0).isDown = false;
            consumer.consumeFor(10_000);

            assertThat(allIds()).isEqualTo(LongStream.range(0, 60).boxed().toList());
        });
    }

    @Test
    void aSourceWhoseGatewayHasStoppedIsInTheBackupAndIsSetBack() {
        run("rand()", () -> {
            ClusterCommits reading = startGateway(1, sourceOf("group"));
            produceAndConsume();
            reading.leave();
            ClusterCommits other = startGateway(2);
            // The announcement would end with the gateway's session.
            znodes.commit(znodes.delete("/kafka-sources/" + new UUID(0, 1)));

            Backup backup = backUp(
                    new PositionCapture(() -> other.read("default", cluster.schema()), cluster, machine.clock()));
            produceAndConsume();
            restore(backup, RESTORE);
            consumer.consumeFor(10_000);

            assertThat(allIds()).isEqualTo(LongStream.range(0, 40).boxed().toList());
            assertThat(consumer.status().warning()).isEmpty();
        });
    }

    @Test
    void theCommitsThatOneGatewayLeavesAreForgottenWhileAnotherGoesOnReading() {
        run("id", () -> {
            ClusterCommits first = startGateway(1, sourceOf("group"));
            ClusterCommits second = startGateway(2, sourceOf("group"));
            produceAndConsume();

            first.leave();
            produceAndConsume();
            assertThat(znodes.children("/kafka-stopped", null)).isEmpty();

            second.leave();
            assertThat(znodes.children("/kafka-stopped", null)).hasSize(1);
        });
    }

    @Test
    void aSourceThatTheBackupLacksSaysWhichRecordsMayBeMissing() {
        run("id", () -> {
            Backup backup = backUp(new PositionCapture(List::of, cluster, machine.clock()));
            produceAndConsume();

            restore(backup, RESTORE);
            produceAndConsume();

            assertThat(consumer.status().warning().orElseThrow().text()).contains("may lack records before offset 20");
        });
    }

    private ClusterCommits startGateway(int number, KafkaSource... sources) {
        ClusterCommits commits =
                new ClusterCommits(List.of(sources), kafka, cluster, znodes, new UUID(0, number), machine.scheduler());
        commits.start();
        return commits;
    }

    private Backup backUp(PositionCapture capture) {
        List<StoreSnapshot> stores = List.of(pin(0), pin(1));
        return new Backup(
                DatabaseCopy.of(cluster.schema(), "default"),
                stores,
                List.of(idsAt(0), idsAt(1)),
                capture.positionsFor(stores));
    }

    /** Pins the first shard after one range, and the second after two more. */
    private Backup backUpRangesApart() {
        produceAndConsume();
        PositionCapture capture = capture();
        StoreSnapshot first = pin(0);
        List<Long> firstIds = idsAt(0);
        produceAndConsume();
        produceAndConsume();
        List<StoreSnapshot> stores = List.of(first, pin(1));
        return new Backup(
                DatabaseCopy.of(cluster.schema(), "default"),
                stores,
                List.of(firstIds, idsAt(1)),
                capture.positionsFor(stores));
    }

    private void restore(Backup backup, RestoreId id) {
        cluster.run("DROP TABLE events SYNC");
        cluster.run("DROP TABLE events_local SYNC");
        for (int i = 0; i < shards.size(); i++) {
            shards.get(i).ids.clear();
            shards.get(i).ids.addAll(backup.ids().get(i));
        }
        backup.stores()
                .forEach(store -> store.marks()
                        .forEach((source, mark) ->
                                shards.get(store.shard() - 1).marks.put(id.newIdOf(source), mark)));
        backup.kafka().forEach(position -> new RestoredPositions(znodes).put(id, position));
        cluster.change(schema -> new DatabaseRestoration(backup.database()).publish(schema, id::newIdOf));
    }

    private PositionCapture capture() {
        return new PositionCapture(
                () -> CommittedTopic.readAll(List.of(sourceOf("group")), "default", cluster.schema(), kafka),
                cluster,
                machine.clock());
    }

    private StoreSnapshot pin(int index) {
        return new StoreSnapshot(index + 1, "a", true, 0, 0, 0, List.of(), shards.get(index).marks);
    }

    private List<Long> idsAt(int index) {
        return List.copyOf(shards.get(index).ids);
    }

    private List<Long> allIds() {
        return shards.stream().flatMap(shard -> shard.ids.stream()).sorted().toList();
    }

    private void produce() {
        for (int i = 0; i < 20; i++) {
            kafka.produce(Integer.toString(kafka.values.size()));
        }
    }

    private void produceAndConsume() {
        produce();
        consumer.consumeAll();
    }

    private void run(String shardingKey, FakeMachine.Scenario scenario) {
        machine.run(() -> {
            cluster = new FixedCluster(shardingKey, 1, 1);
            znodes = machine.newZooKeeper();
            assign("group");
            scenario.run();
        });
    }

    private void assign(String group) {
        BatchTransport transport = (replica, batch) -> batch.items().stream()
                .map(item -> shards.get(replica.shard() - 1).store(batch.source(), item))
                .toList();
        RangeDelivery delivery = new OffsetDelivery(
                new ReplicaFailover(cluster, transport, machine.clock()),
                cluster,
                new MemoryBudget(1 << 30),
                Runnable::run);
        consumer = new FakeConsumer(
                machine,
                kafka,
                sourceOf(group),
                cluster,
                delivery,
                new ZooKeeperForkRegistry(znodes),
                Optional.of(new RestoredPositions(znodes)),
                scratch);
    }

    private static KafkaSource sourceOf(String group) {
        return new KafkaSource(
                List.of("events"),
                FixedCluster.EVENTS,
                InputFormat.named("CSV"),
                StatementSettings.DEFAULTS,
                group,
                null,
                0);
    }
}
