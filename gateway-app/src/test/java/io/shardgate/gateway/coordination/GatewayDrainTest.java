package io.shardgate.gateway.coordination;

import static io.shardgate.gateway.fixture.FakeMachine.millis;
import static io.shardgate.gateway.fixture.FakeMachine.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.cluster.GatewayReport;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeShards;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One gateway asks for the drain, and another holds the rows. */
class GatewayDrainTest {
    private final FakeMachine machine = new FakeMachine();
    private ZnodeStore znodes;
    private FakeGateway asker;
    private FakeGateway holder;

    @TempDir
    Path folder;

    @Test
    void returnsAtOnceIfNothingIsQueuedAndLeavesNoRequest() {
        run(() -> {
            long start = millis();
            drain("events");

            assertThat(millis() - start).isLessThan(100);
            assertThat(znodes.children("/drains", null)).isEmpty();
        });
    }

    @Test
    void waitsForTheRowsThatFeedAViewButNotForLaterOnes() {
        run(() -> {
            holder.shard.setLatency(Duration.ofSeconds(1));
            holder.enqueue(1);
            CompletableFuture<Void> drained = CompletableFuture.runAsync(() -> drain("copy"), machine.scheduler());
            for (long row = 2; !drained.isDone(); row++) {
                holder.enqueue(row);
                pause(300);
            }

            assertThat(drained).isCompleted();
            assertThat(holder.queues.all().get(0).hasPassed(2)).isTrue();
            assertThat(holder.queues.all().get(0).isEmpty()).isFalse();
        });
    }

    @Test
    void waitsForAnInsertThatIsBeingRead() {
        run(() -> {
            CompletableFuture<Void> drained;
            try (EpochTracker.Lease unused = holder.epochs.acquire(name("events_local"))) {
                drain("other");
                drained = CompletableFuture.runAsync(() -> drain("events"), machine.scheduler());
                pause(5000);
                assertThat(drained).isNotDone();
                holder.enqueue(1);
            }
            FakeMachine.pauseUntil(drained::isDone);

            assertThat(holder.shard.ids()).containsExactly(List.of(1L));
        });
    }

    @Test
    void namesTheGatewayTableAndCauseOfRowsThatAreStuck() {
        run(() -> {
            holder.senders.switchSends(FixedCluster.EVENTS, true);
            drain("events");
            holder.enqueue(1);
            assertFails("events", "sends are stopped");
            drain("other");

            holder.shard.answerWith(piece -> FakeShards.DEFERRED);
            holder.senders.switchSends(FixedCluster.EVENTS, false);
            assertFails("events", "Shard is down");

            holder.shard.answerWith(piece -> FakeShards.REFUSED);
            assertFails("events", "parked");

            asker.run("RENAME TABLE events_local TO renamed");
            assertFails("renamed", "No such column");

            holder.shard.answerWith(piece -> FakeShards.STORED);
            drain("renamed");
            assertThat(holder.queues.all()).allMatch(ShardQueue::isEmpty);
        });
    }

    @Test
    void failsWhileAGatewayIsDownThatMayHoldRows() {
        run(() -> {
            GatewayRegistry registry = new GatewayRegistry(znodes);
            UUID down = new UUID(7, 7);
            registry.publish(new GatewayReport(down, "elsewhere", 2, 86_400_123, List.of(), 0, 0));
            assertThatThrownBy(() -> drain("events"))
                    .hasMessageContainingAll(
                            down + " (elsewhere) is down", "1970-01-02T00:00:00Z", "/gateways/" + down);

            registry.remove(down);
            drain("events");
        });
    }

    @Test
    void erasingLeavesNoSegmentAndNoJournal() {
        run(() -> {
            holder.enqueue(1);
            holder.enqueue(2);
            drain("events");
            assertThat(filesWithRows()).hasSize(2);

            asker.drain.drainAndErase(List.of(name("events")));
            assertThat(filesWithRows()).isEmpty();

            holder.enqueue(3);
            holder.enqueue(4);
            drain("events");
            assertThat(holder.shard.ids().stream().flatMap(List::stream)).containsExactly(1L, 2L, 3L, 4L);
        });
    }

    private List<Path> filesWithRows() throws IOException {
        try (Stream<Path> files = Files.walk(holder.root)) {
            return files.filter(file -> file.toString().matches(".*\\.(log|journal)"))
                    .toList();
        }
    }

    private void assertFails(String table, String cause) {
        assertThatThrownBy(() -> drain(table))
                .hasMessageContainingAll(holder.id.toString(), "default.events for shard 1", cause);
    }

    private void drain(String table) {
        asker.drain.drain(List.of(name(table)));
    }

    private static TableName name(String table) {
        return new TableName("default", table);
    }

    private void run(FakeMachine.Scenario scenario) {
        machine.run(() -> {
            znodes = machine.newZooKeeper();
            asker = new FakeGateway(
                    machine, znodes, Files.createDirectory(folder.resolve("asker")), machine.clock()::instant);
            holder = new FakeGateway(
                    machine, znodes, Files.createDirectory(folder.resolve("holder")), machine.clock()::instant);
            asker.run(
                    "CREATE TABLE events_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id",
                    "CREATE TABLE other AS events_local",
                    "CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, default, events_local, id)",
                    "CREATE MATERIALIZED VIEW copy ENGINE = ReplicatedMergeTree ORDER BY id AS SELECT id FROM events_local");
            scenario.run();
        });
    }
}
