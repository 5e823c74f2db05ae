package io.shardgate.node.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.shardgate.concurrent.Deadline;
import io.shardgate.node.fixture.ScriptedLog;
import io.shardgate.node.state.MutationChange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.TableState;
import io.shardgate.protocol.PartitionReport;
import io.shardgate.protocol.PartitionRequest;
import io.shardgate.protocol.PartitionRequest.Step;
import io.shardgate.testkit.runtime.FakeProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The statements under lost answers, crashes, merges and mutations. */
class PartitionFailuresTest {
    private static final String ATTACH = "ALTER TABLE b ATTACH PARTITION 1 FROM a";
    private static final String MOVE = "ALTER TABLE a MOVE PARTITION 1 TO TABLE b";

    @RegisterExtension
    final TestNodes cluster = new TestNodes();

    PartitionFailuresTest() {
        cluster.define(
                "CREATE TABLE a (p UInt8, k UInt8) ENGINE = ReplicatedMergeTree PARTITION BY p ORDER BY k",
                "CREATE TABLE b AS a");
    }

    @Test
    void anAttachThatFailedOnOneShardIsCompletedByItsRepetition() throws IOException {
        insertOnBothShards();

        assertThatThrownBy(() -> cluster.run(ATTACH, losing(Step.RUN, 2)))
                .hasMessageContaining("safe to run the command again");
        assertThatThrownBy(() -> cluster.run(ATTACH, losing(Step.RUN, 1))).hasMessageContaining("No answer");
        cluster.run(ATTACH, losing(Step.CLOSE, 2));
        assertThat(rowsOfB()).containsExactly("1 1", "1 2");

        cluster.run(ATTACH);
        assertThat(rowsOfB())
                .as("the series has ended, though one shard was not told")
                .containsExactly("1 1", "1 1", "1 2", "1 2");
    }

    @Test
    void aRepeatedAttachIsRefusedIfTheSourceHasChangedAndStartsOverAfterADrop() throws IOException {
        insertOnBothShards();
        assertThatThrownBy(() -> cluster.run(ATTACH, losing(Step.RUN, 2))).hasMessageContaining("No answer");
        cluster.node(1, 1).insert("a", "1 3");

        assertThatThrownBy(() -> cluster.run(ATTACH)).hasMessageContaining("would double rows");
        cluster.run("ALTER TABLE b DROP PARTITION 1");
        cluster.run(ATTACH);

        assertThat(rowsOfB()).containsExactly("1 1", "1 3", "1 2");
    }

    @Test
    void aShardThatIsDownFromTheStartLeavesAllUnchanged() throws IOException {
        insertOnBothShards();

        assertThatThrownBy(() -> cluster.run(MOVE, losing(Step.INSPECT, 2)))
                .hasMessageContaining("Nothing was changed");

        assertThat(rowsOfB()).isEmpty();
    }

    @Test
    void aRepeatedMoveLosesNothing() throws IOException {
        insertOnBothShards();

        assertThatThrownBy(() -> cluster.run(MOVE, losing(Step.RUN, 2))).hasMessageContaining("No answer");
        cluster.run(MOVE);

        assertThat(rowsOfB()).containsExactly("1 1", "1 2");
    }

    @Test
    void aCommandWhoseAnswerWasLostIsNotRunAgainByThePeer() throws IOException {
        insertOnBothShards();

        cluster.run(ATTACH, (node, request) -> {
            PartitionReport report = node.commands.handle(request);
            if (node.replica.name().equals("r1") || request.step() == Step.CLOSE) {
                throw new IOException("The answer is lost");
            }
            return report;
        });

        assertThat(rowsOfB()).containsExactly("1 1", "1 2");
    }

    @Test
    void aLateCopyOfACommandTouchesNoNewerRows() throws IOException {
        TestNode node = cluster.node(1, 1);
        node.insert("a", "1 1");
        for (String sql : List.of(
                "ALTER TABLE b REPLACE PARTITION 1 FROM a",
                "ALTER TABLE b DETACH PARTITION 1",
                "ALTER TABLE b DROP PARTITION 1")) {
            List<PartitionRequest> sent = new ArrayList<>();
            TestNodes.Network noting = (to, request) -> {
                if (request.step() == Step.RUN && to.equals(node)) {
                    sent.add(request);
                }
                return (sent.size() < 2 ? losing(Step.RUN, 1) : losing(Step.RUN)).deliver(to, request);
            };
            assertThatThrownBy(() -> cluster.run(sql, noting)).hasMessageContaining("No answer");
            cluster.run(sql, noting);
            node.insert("b", "1 9");

            assertThatThrownBy(() -> node.commands.handle(sent.get(0))).hasMessageContaining("has been run since");
            node.commands.handle(sent.get(1));

            assertThat(node.rows("b")).as(sql).endsWith("1 9");
        }
    }

    @Test
    void aMoveIsWholeOrAbsentWheneverThePowerFailsAndLeavesNoFileBehind() throws IOException {
        TestNode node = cluster.node(1, 1);
        for (int k = 0; k < 8; k++) {
            node.insert("a", "1 " + k);
        }
        List<String> all = node.rows("a");
        Set<Integer> incomingAtCrash = new HashSet<>();
        for (int millis = 0; node.rows("b").isEmpty(); millis++) {
            FakeProcess running = node.process;
            cluster.loop.after(Duration.ofMillis(millis), cluster.loop.outside(), node::losePower);
            Throwable failure = catchThrowable(() -> cluster.run(MOVE, (to, request) -> {
                if (to.replica.name().equals("r2")) {
                    throw new IOException("The peer is down");
                }
                return to.commands.handle(request);
            }));
            while (!running.isDead()) {
                Deadline.sleep(Duration.ofMillis(1));
            }
            node.start();
            assertThat(List.of(node.rows("a"), node.rows("b"))).containsExactlyInAnyOrder(all, List.of());
            assertThat(failure != null || node.rows("a").isEmpty())
                    .as("a move that returned has happened")
                    .isTrue();
            incomingAtCrash.add(node.state("b", table -> table.incoming().size()));
        }

        assertThat(incomingAtCrash).as("some crashes came between the entries").hasSizeGreaterThan(1);
        node.maintain();
        assertThat(List.of(node.fileCount("a"), node.fileCount("b"))).containsExactly(0L, 8L);
    }

    @Test
    void incomingPartsThatWereAbandonedAreDiscarded() throws IOException {
        TestNode node = cluster.node(1, 1);
        node.insert("a", "1 1");
        Part part = node.state("a", TableState::parts).get(0);
        node.storeOf("a")
                .appendChanges(state ->
                        List.of(new StateChange.RemovePart(part.name()), new PartitionChange.AddIncoming(part)));

        node.maintain();
        assertThat(node.fileCount("a")).isOne();
        Deadline.sleep(Duration.ofMinutes(11));
        node.maintain();

        assertThat(node.fileCount("a")).isZero();
    }

    @Test
    void anEntryOfUnknownOutcomeKeepsItsFiles() throws IOException {
        TestNode node = cluster.node(1, 1);
        cluster.run(ATTACH);
        node.insert("a", "1 1");
        node.log.lose(ScriptedLog.Loss.REQUEST, ScriptedLog.Loss.REQUEST);

        assertThatThrownBy(() -> cluster.run(MOVE)).hasMessageContaining("lacks some parts");
        node.stores.replicated().files().deleteDead(node.stores.replicated().stateMachine());

        assertThat(node.log.deliverLostRequest()).isTrue();
        assertThat(node.rows("a")).isEmpty();
        assertThat(node.storeOf("b").localParts().missing()).isEmpty();
        assertThat(node.rows("b")).containsExactly("1 1");
    }

    @Test
    void aMoveBesideInsertsAndMergesLosesAndDoublesNothing() throws IOException {
        TestNode node = cluster.node(1, 1);
        List<String> inserted = new ArrayList<>();
        CompletableFuture<Boolean> writing = meanwhile(() -> {
            for (int k = 0; k < 60; k++) {
                node.insert("a", "1 " + k);
                inserted.add("1 " + k);
                if (k % 3 == 0) {
                    node.merge("a");
                }
            }
        });

        while (!writing.isDone()) {
            cluster.run(MOVE);
            Deadline.sleep(Duration.ofMillis(5));
        }

        Deadline.NEVER.await(writing);
        List<String> moved = node.rows("b");
        assertThat(moved).isNotEmpty();
        assertThat(Stream.concat(moved.stream(), node.rows("a").stream()))
                .containsExactlyInAnyOrderElementsOf(inserted);
        assertThat(inserted).allMatch(row -> node.remembers("a", row) != moved.contains(row));
    }

    @Test
    void noPartEscapesAnOpenMutation() throws IOException {
        TestNode node = cluster.node(1, 1);
        UUID table = cluster.table("a").id();
        for (String sql : List.of(ATTACH, MOVE, "ALTER TABLE a ATTACH PARTITION 1")) {
            node.insert("a", "1 1");
            PartName doomed = node.state("a", TableState::parts).get(0).name();
            if (!sql.contains(" b")) {
                cluster.run("ALTER TABLE a DETACH PARTITION 1");
            }
            node.storeOf("a")
                    .appendChanges(state ->
                            List.of(new MutationChange.Begin(table, sql, List.of("DELETE WHERE 1"), new byte[0])));
            CompletableFuture<Boolean> deleting = meanwhile(() -> {
                Deadline.sleep(Duration.ofSeconds(1));
                node.storeOf("a")
                        .appendChanges(state ->
                                List.of(new MutationChange.Stage(doomed, null), new MutationChange.Complete(table)));
            });

            cluster.run(sql);

            assertThat(deleting).isCompleted();
            assertThat(List.of(node.rows("a"), node.rows("b"))).as(sql).containsOnly(List.of());
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private CompletableFuture<Boolean> meanwhile(Work work) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        work.run();
                        return true;
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                },
                cluster.loop.schedulerFor(cluster.loop.outside()));
    }

    /** Loses the requests of one step to some shards. */
    private static TestNodes.Network losing(Step step, Integer... shards) {
        return (node, request) -> {
            if (request.step() == step && List.of(shards).contains(node.replica.shard())) {
                throw new IOException("The request is lost");
            }
            return node.commands.handle(request);
        };
    }

    private void insertOnBothShards() throws IOException {
        cluster.node(1, 1).insert("a", "1 1");
        cluster.node(2, 1).insert("a", "1 2");
    }

    private List<String> rowsOfB() throws IOException {
        return Stream.concat(cluster.node(1, 1).rows("b").stream(), cluster.node(2, 1).rows("b").stream())
                .toList();
    }
}
