package io.shardgate.gateway.delivery.background;

import static io.shardgate.gateway.fixture.FakeMachine.pause;
import static io.shardgate.gateway.fixture.FakeMachine.pauseUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeShards;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.gateway.queue.QueueFixtures;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.schema.DistributedTable;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueueSenderTest {
    private final FakeMachine machine = new FakeMachine();
    private final FakeShards shards = new FakeShards();
    private final FixedCluster cluster = new FixedCluster("id", 1);
    private QueueStore queues;
    private SenderSupervisor senders;

    @TempDir
    Path folder;

    @Test
    void recordsThatComeDuringASendDoNotHurryTheNext() {
        run(() -> {
            shards.setLatency(Duration.ofMillis(40));
            enqueue(1);
            pauseUntil(() -> shards.requests().size() == 1);
            enqueue(2);
            pause(50);
            enqueue(3);
            pause(2000);

            assertThat(shards.ids()).containsExactly(List.of(1L), List.of(2L, 3L));
            assertThat(shards.gapBefore(1)).isBetween(100L, 104L);
        });
    }

    @Test
    void aBatchWaitsASecondWhileInsertsAreUnderWay() {
        run(() -> {
            enqueue(1);
            pauseUntil(() -> shards.requests().size() == 1);
            enqueue(2);
            queues.whileInserting(FixedCluster.EVENTS, () -> {
                pause(2000);
                return true;
            });

            assertThat(shards.ids()).containsExactly(List.of(1L), List.of(2L));
            assertThat(shards.gapBefore(1)).isBetween(1000L, 1004L);
        });
    }

    @Test
    void aFailedSendIsRepeatedUnderItsNumberAfterDoublingPauses() {
        run(() -> {
            shards.answerWith(piece -> shards.requests().size() <= 7 ? FakeShards.DEFERRED : FakeShards.STORED);
            enqueue(1);
            pause(20_000);

            assertThat(shards.requests())
                    .extracting(FakeShards.Request::numbers)
                    .hasSize(8)
                    .containsOnly(List.of(1L));
            long[] pauses = {100, 200, 400, 800, 1600, 2000, 2000};
            for (int i = 0; i < pauses.length; i++) {
                assertThat(shards.gapBefore(i + 1)).isBetween(pauses[i] * 4 / 5, pauses[i] * 6 / 5 + 4);
            }
            assertThat(sender().failureState().failures()).isZero();
            assertThat(sender().outbox().unsentRecords()).isZero();
        });
    }

    @Test
    void aStoppedSenderSendsOnlyWhatIsFlushed() {
        run(() -> {
            senders.switchSends(FixedCluster.EVENTS, true);
            enqueue(1);
            enqueue(2);
            pause(2000);
            assertThat(shards.requests()).isEmpty();

            Deadline.NEVER.await(sender().flush(2));
            pause(2000);
            assertThat(shards.ids()).containsExactly(List.of(1L));

            senders.switchSends(FixedCluster.EVENTS, false);
            pause(2000);
            assertThat(shards.ids()).containsExactly(List.of(1L), List.of(2L));
        });
    }

    @Test
    void aFlushFailsWithTheShardsReasonAndTheRecordStays() {
        run(() -> {
            shards.answerWith(piece -> FakeShards.DEFERRED);
            enqueue(1);

            assertThatThrownBy(() -> Deadline.NEVER.await(sender().flush(2))).hasMessageContaining("Shard is down");
            assertThat(sender().outbox().unsentRecords()).isEqualTo(1);
        });
    }

    @Test
    void aRefusedPieceIsParkedAndHoldsTheFloorButNoLaterPiece() {
        run(() -> {
            shards.answerWith(piece -> shards.requests().size() == 1 ? FakeShards.REFUSED : FakeShards.STORED);
            enqueue(1);
            pause(2000);
            enqueue(2);
            pause(2000);
            assertThat(sender().outbox().parked().list())
                    .extracting(ParkedPiece::number)
                    .containsExactly(1L);
            assertThat(shards.requests().get(1).batch().floor()).isEqualTo(1);

            Deadline.NEVER.await(sender().flush(0));
            assertThat(shards.ids()).containsExactly(List.of(1L), List.of(2L), List.of(1L));
            assertThat(sender().outbox().parked().list()).isEmpty();
        });
    }

    @Test
    void manyTablesShareAFewThreads() {
        run(() -> {
            shards.setLatency(Duration.ofMillis(300));
            enqueueInTables(100);
            senders.switchSends(null, false);
            pause(200);
            assertThat(shards.requests()).hasSize(DestinationPool.THREADS);

            pause(3000);
            assertThat(shards.requests()).hasSize(100);
        });
    }

    @Test
    void tablesThatHangDoNotStopTheOthers() {
        run(() -> {
            int hanging = DestinationPool.THREADS + 2;
            shards.answerWith(piece -> {
                pause(shards.requests().size() <= hanging ? 60_000 : 0);
                return FakeShards.STORED;
            });
            enqueueInTables(40);
            senders.switchSends(null, false);
            pause(5000);

            assertThat(senders.all())
                    .filteredOn(sender -> sender.outbox().unsentRecords() > 0)
                    .hasSize(hanging);
        });
    }

    @Test
    void aShardThatHangsFailsAllFlushesAfterOneTimeout() {
        run(() -> {
            shards.setLatency(Duration.ofSeconds(5));
            shards.answerWith(piece -> FakeShards.UNKNOWN);
            enqueueInTables(60);
            List<Future<Boolean>> flushes =
                    senders.all().stream().map(sender -> sender.flush(2)).toList();
            pause(10_000);

            assertThat(flushes).allMatch(Future::isDone);
            assertThatThrownBy(() -> Deadline.NEVER.await(flushes.get(59))).hasMessageContaining("No answer");
        });
    }

    /** Stops all sends, and queues a piece in each of this many new tables. */
    private void enqueueInTables(int count) throws IOException {
        senders.switchSends(null, true);
        for (int number = 1; number <= count; number++) {
            cluster.run("CREATE TABLE t" + number + " AS events");
            QueueFixtures.insert(
                    queues, (DistributedTable) cluster.schema().table(new TableName("default", "t" + number)), number);
        }
        pause(1000);
    }

    private void run(FakeMachine.Scenario scenario) {
        machine.run(() -> {
            Clock clock = machine.clock();
            Path root = machine.newDisk(folder);
            queues = new QueueStore(root.resolve("queues"), 0, 1 << 20, machine.scheduler());
            senders = new SenderSupervisor(
                    queues,
                    new ReplicaFailover(cluster, shards, clock),
                    cluster,
                    new EpochTracker(cluster),
                    new ReceiptStore(root.resolve("receipts"), new UUID(0, 0), queues.all(), clock),
                    new SendSwitches(List.of(), all -> {}),
                    new MemoryBudget(1 << 30),
                    clock,
                    machine.scheduler());
            senders.start();
            scenario.run();
        });
    }

    private void enqueue(long id) throws IOException {
        QueueFixtures.insert(queues, (DistributedTable) cluster.schema().table(FixedCluster.EVENTS), id);
    }

    private QueueSender sender() {
        return senders.all().get(0);
    }
}
