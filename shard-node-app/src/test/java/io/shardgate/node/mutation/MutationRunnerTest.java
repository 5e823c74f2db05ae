package io.shardgate.node.mutation;

import static io.shardgate.node.mutation.MutatingReplica.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.interpreter.MutationsTable;
import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.TableState;
import io.shardgate.protocol.MutationCall;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MutationRunnerTest {
    @RegisterExtension
    final TestShard shard = new TestShard(
            "CREATE TABLE t (k UInt32, n UInt32) ENGINE = ReplicatedMergeTree PARTITION BY intDiv(k, 100000) ORDER BY k");

    @Test
    void rewritesOnlyThePartsThatMatchAndSwapsThemInAtOnce() throws IOException {
        MutatingReplica a = replica("a");
        Part mixed = a.insert(row(1, 7), row(2, 8));
        Part withinBounds = a.insert(row(3, 6), row(4, 8));
        a.insert(row(5, 7));

        a.begin("m", "DELETE WHERE n = 7");
        a.insert(row(6, 7));
        a.step();
        assertThat(a.rows()).containsExactly("1 7", "2 8", "3 6", "4 8", "5 7", "6 7");
        a.step();

        assertThat(a.rows()).containsExactly("2 8", "3 6", "4 8", "6 7");
        List<Part> parts = a.state(TableState::parts);
        assertThat(parts).hasSize(3).contains(withinBounds).doesNotContain(mixed);
        assertThat(parts.get(0).commitTimes()).isEqualTo(mixed.commitTimes());
        assertThat(a.remainingFiles()).containsExactlyInAnyOrderElementsOf(a.activeFiles());
    }

    @Test
    void mutationsApplyInTheirOrderAndARepeatedOneOnlyOnce() throws IOException {
        MutatingReplica a = replica("a");
        a.insert(row(1, 1));
        a.begin("add", "UPDATE n = n + 1 WHERE 1");
        a.insert(row(2, 1));
        a.begin("multiply", "UPDATE n = n * 10 WHERE 1");
        a.begin("add", "UPDATE n = n + 1 WHERE 1");
        a.finish();
        a.begin("add", "UPDATE n = n + 1 WHERE 1");
        a.finish();

        assertThat(a.rows()).containsExactly("1 20", "2 10");
        assertThatThrownBy(() -> a.begin("add", "DELETE WHERE 1")).hasMessageContaining("has other commands");
    }

    @Test
    void goesOnFromASnapshotAfterAPowerFailure() throws IOException {
        MutatingReplica a = replica("a");
        a.insert(row(1, 1));
        a.begin("first", "UPDATE n = n + 1 WHERE 1");
        a.begin("second", "UPDATE n = n * 10 WHERE 1");
        a.step();
        a.replica.log().compact(a.store().stateMachine().snapshot());

        a.replica.losePowerAndRestart();
        MutatingReplica restarted = replica("a");
        restarted.finish();

        assertThat(restarted.rows()).containsExactly("1 20");
        assertThat(restarted.remainingFiles()).isEqualTo(restarted.activeFiles());
    }

    @Test
    void aNewLeaderRewritesAgainWhatWasStagedOnlyOnALostDisk() throws IOException {
        MutatingReplica a = replica("a");
        MutatingReplica b = replica("b");
        a.insert(row(1, 1));
        b.replica.fetchFrom(a.replica);
        a.begin("m", "UPDATE n = n + 1 WHERE 1");
        a.step();

        b.finish();

        assertThat(b.rows()).containsExactly("1 2");
        assertThat(b.store().localParts().missing()).isEmpty();
    }

    @Test
    void aFailingMutationSaysWhyAndOnceKilledHasChangedNothing() throws IOException {
        MutatingReplica a = replica("a");
        a.insert(row(1, 5));
        Part failing = a.insert(row(2, 0));
        a.begin("divide", "UPDATE n = intDiv(10, n) WHERE 1");
        a.begin("next", "UPDATE n = n + 1 WHERE 1");
        a.step();

        MutatingReplica follower = replica("b");
        follower.store().catchUp();
        assertThat(follower.status().get(0)).satisfies(row -> {
            assertThat(row.failCode()).isEqualTo("ILLEGAL_DIVISION");
            assertThat(row.partsToDo()).containsExactly(row.failedPart());
            assertThat(row.failedPart()).isEqualTo(failing.name().toString());
        });
        assertThatThrownBy(() -> a.call(MutationCall.Action.AWAIT, "next"))
                .hasMessageContainingAll("is failing on part", "KILL MUTATION WHERE mutation_id = 'divide'");

        a.call(MutationCall.Action.KILL, "divide");
        a.finish();
        assertThat(a.rows()).containsExactly("1 6", "2 1");
        assertThat(a.status()).extracting(MutationsTable.Row::id).containsExactly("next");
        assertThat(a.remainingFiles()).containsExactlyInAnyOrderElementsOf(a.activeFiles());
        assertThatThrownBy(() -> a.call(MutationCall.Action.AWAIT, "divide")).hasMessageContaining("was killed");
    }

    @Test
    void aRequestThatComesAfterItsKillBeginsNothing() throws IOException {
        MutatingReplica a = replica("a");
        a.insert(row(1, 1));
        a.call(MutationCall.Action.KILL, "late");

        assertThatThrownBy(() -> a.begin("late", "DELETE WHERE 1")).hasMessageContaining("was killed");
    }

    @Test
    void theHistoryAndTheOpenMutationsAreBounded() {
        MutatingReplica a = replica("a");
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 50; i++) {
                a.begin(round + "-" + i, "DELETE WHERE 1");
            }
            assertThatThrownBy(() -> a.begin("more", "DELETE WHERE 1")).hasMessageContaining("50 unfinished");
            a.finish();
        }

        assertThat(a.status())
                .hasSize(100)
                .first()
                .extracting(MutationsTable.Row::id)
                .isEqualTo("1-0");
    }

    @Test
    void mergesGoOnAtBothSidesOfAMutationButNotAcrossIt() throws IOException {
        MutatingReplica a = replica("a");
        List<Part> before = List.of(a.insert(row(1, 1)), a.insert(row(2, 1)));
        a.begin("m", "UPDATE n = n + 1 WHERE 1");
        List<Part> after = List.of(a.insert(row(3, 1)), a.insert(row(4, 1)));
        Supplier<List<List<Part>>> runs = () -> a.state(table ->
                table.mutations().mergeableRuns(table.parts(), shard.schema().version()));

        assertThat(runs.get()).containsExactly(before, after);
        a.step();
        assertThat(runs.get()).containsExactly(after);

        // This is what a merge does that began before its inputs were staged.
        a.mergeUntil(before.get(1).commitTimes().last());
        a.finish();
        assertThat(a.rows()).containsExactly("1 2", "2 2", "3 1", "4 1");
        assertThat(a.remainingFiles()).containsExactlyInAnyOrderElementsOf(a.activeFiles());
    }

    @Test
    void coversDetachedPartsAndSkipsDroppedOnes() throws IOException {
        MutatingReplica a = replica("a");
        a.insert(row(1, 1), row(2, 2));
        a.insert(row(100_001, 1), row(100_002, 2));
        UUID table = a.table().id();
        a.store().appendChanges(state -> List.of(new PartitionChange.Detach(table, "0")));
        a.begin("m", "DELETE WHERE n = 1");
        a.step();
        a.store().appendChanges(state -> List.of(new StateChange.DropPartition(table, "1")));
        a.finish();

        assertThat(a.rows()).isEmpty();
        assertThat(a.rowsOf(a.state(state -> state.detached().parts()))).containsExactly("2 2");
        assertThat(a.remainingFiles()).hasSize(1);
    }

    @Test
    void findsItsColumnsAfterARenameAndADrop() throws IOException {
        shard.alter("ALTER TABLE t ADD COLUMN flag UInt32");
        MutatingReplica a = replica("a");
        int rows = 10_000;
        a.insert(LongStream.range(0, rows).mapToObj(k -> row(k, k, k % 5000)).toArray(long[][]::new));
        a.begin("m", "UPDATE n = n + flag WHERE flag = 4999");

        shard.alter("ALTER TABLE t DROP COLUMN flag", "ALTER TABLE t RENAME COLUMN n TO flag");
        a.finish();

        assertThat(a.rows())
                .isEqualTo(LongStream.range(0, rows)
                        .mapToObj(k -> k + " " + (k % 5000 == 4999 ? k + 4999 : k))
                        .toList());
    }

    @Test
    void materializesADefaultOnlyInThePartsThatLackIt() throws IOException {
        MutatingReplica a = replica("a");
        Part older = a.insert(row(1, 1));
        shard.alter("ALTER TABLE t ADD COLUMN d UInt32 DEFAULT n + 1");
        Part newer = a.insert(row(2, 1, 9));

        a.mutate("MATERIALIZE COLUMN d");

        assertThat(a.rows()).containsExactly("1 1 2", "2 1 9");
        List<Part> parts = a.state(TableState::parts);
        assertThat(parts).contains(newer).doesNotContain(older);
    }

    private MutatingReplica replica(String name) {
        return new MutatingReplica(shard, name);
    }
}
