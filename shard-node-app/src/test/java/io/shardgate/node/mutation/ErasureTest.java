package io.shardgate.node.mutation;

import static io.shardgate.node.mutation.MutatingReplica.fileOf;
import static io.shardgate.node.mutation.MutatingReplica.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.io.DurableFiles;
import io.shardgate.node.fixture.TestReplica;
import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.ingest.TestInserts;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.store.DataLossRecovery;
import io.shardgate.node.store.PartInventory;
import io.shardgate.protocol.MutationCall;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A deleted row's files leave every disk, and nothing reads them again meanwhile. */
class ErasureTest {
    @RegisterExtension
    final TestShard shard =
            new TestShard("CREATE TABLE t (k UInt32, n UInt32) ENGINE = ReplicatedMergeTree ORDER BY k");

    @Test
    void aReplicaThatWasDownNeverFallsBackAndErasesOnceItHasFetched() throws IOException {
        MutatingReplica a = replica("a");

        checkCatchesUp(downDuringMergeAndDelete(a), a);
    }

    @Test
    void soDoesOneThatLoadsASnapshot() throws IOException {
        MutatingReplica a = replica("a");
        MutatingReplica b = downDuringMergeAndDelete(a);
        a.replica.log().compact(a.store().stateMachine().snapshot());

        checkCatchesUp(b, a);
    }

    @Test
    void recoveryTakesNoPartFromBeforeAMutationButSetsItAside() throws IOException {
        MutatingReplica b = downDuringMergeAndDelete(replica("a"));
        PartInventory before = PartInventory.of(b.store());
        b.replica.peer().holds(before);

        DataLossRecovery.giveUp(b.store(), table -> true, "a");

        assertThat(b.rows()).isEmpty();
        assertThat(b.remainingFiles())
                .containsExactlyInAnyOrderElementsOf(before.parts().stream()
                        .map(part -> fileOf("damaged", part))
                        .toList())
                .hasSize(2);
    }

    @Test
    void givingUpAPartClearsOnlyTheBlockIdsFromAfterTheMutation() throws IOException {
        MutatingReplica a = replica("a");
        MutatingReplica b = replica("b");
        a.store().upgradeIfDue();
        TestInserts.insert(a.replica, "t", row(1, 1), row(2, 2));
        a.mutate("DELETE WHERE k = 1");
        TestInserts.insert(a.replica, "t", row(3, 3));
        a.optimize();

        DataLossRecovery.giveUp(b.store(), table -> true, "a");
        TestInserts.insert(b.replica, "t", row(1, 1), row(2, 2));
        TestInserts.insert(b.replica, "t", row(3, 3));

        assertThat(b.rows()).containsExactly("3 3");
    }

    @Test
    void theSavedFallbackPartsCountAfterARestartUnlessAMutationHasEndedSince() throws IOException {
        MutatingReplica a = replica("a");
        TestReplica b = shard.replica("b");
        List<Part> inserted = List.of(a.insert(row(1, 1)), a.insert(row(2, 2)));
        b.fetchFrom(a.replica);
        a.optimize();
        b.store().catchUp();
        b.newMaintenance().step();
        assertThat(fallbackPartsAfterRestart(b)).containsExactlyInAnyOrderElementsOf(inserted);

        a.mutate("DELETE WHERE k = 9");

        assertThat(fallbackPartsAfterRestart(b)).isEmpty();
    }

    @Test
    void aMergeAfterAMutationHasItsFallbackPartsAsUsual() throws IOException {
        MutatingReplica a = replica("a");
        MutatingReplica b = replica("b");
        a.insert(row(1, 1), row(2, 2));
        a.insert(row(3, 3));
        a.mutate("DELETE WHERE k = 1");
        b.replica.fetchFrom(a.replica);
        a.optimize();

        DataLossRecovery.giveUp(b.store(), table -> true, "a");

        assertThat(b.rows()).containsExactly("2 2", "3 3");
    }

    @Test
    void theOutputOfAKilledMutationIsNoFallbackPart() throws IOException {
        MutatingReplica a = replica("a");
        MutatingReplica b = replica("b");
        List<Part> inserted = List.of(a.insert(row(1, 1)), a.insert(row(2, 2)));
        a.begin("m", "UPDATE n = 0 WHERE 1");
        a.step();
        b.replica.fetchFrom(a.replica);
        a.call(MutationCall.Action.KILL, "m");
        a.optimize();

        b.store().catchUp();

        assertThat(b.store().localParts().fallbackParts()).containsExactlyInAnyOrderElementsOf(inserted);
    }

    @Test
    void aDamagedCopyIsKeptUntilTheNextMutation() throws IOException {
        MutatingReplica a = replica("a");
        MutatingReplica b = replica("b");
        Part part = a.insert(row(1, 1), row(2, 2));
        a.mutate("DELETE WHERE k = 9");
        b.replica.fetchFrom(a.replica);
        DurableFiles.replace(b.store().files().folder().pathOf(part.name()), new byte[] {1});
        assertThat(b.store().files().verify(part, Instant.MAX)).isFalse();
        b.replica.fetchFrom(a.replica);
        assertThat(b.remainingFiles()).contains(fileOf("damaged", part));

        a.mutate("DELETE WHERE k = 1");
        b.replica.fetchFrom(a.replica);

        assertThat(b.remainingFiles()).isEqualTo(a.activeFiles());
    }

    @Test
    void aFileOfACrashedCommitSoonCountsAsAnOrphan() throws IOException {
        MutatingReplica a = replica("a");
        a.insert(row(1, 1));
        a.replica.committer().begin();
        PartName uncommitted = a.replica.committer().newPartName(a.table().id(), "all", 0);
        a.store().files().write(uncommitted, a.table().columns().fields(), file -> {}, 0);
        Set<UUID> tables = Set.of(a.table().id());
        assertThat(orphans(a, tables, 1)).isEmpty();
        assertThat(orphans(a, tables, 2)).isEmpty();
        assertThat(orphans(a, Set.of(), 2)).as("after a TRUNCATE").containsExactly(uncommitted);

        a.mutate("DELETE WHERE k = 1");

        assertThat(orphans(a, tables, 2)).containsExactly(uncommitted);
    }

    @Test
    void aCopyWhoseFolderCouldNotBeSyncedIsErasedToo() throws IOException {
        MutatingReplica a = replica("a");
        MutatingReplica b = replica("b");
        Part part = a.insert(row(1, 1), row(2, 2));
        b.store().catchUp();
        b.store()
                .files()
                .receive(part, out -> Files.copy(a.store().files().folder().pathOf(part.name()), out));

        a.mutate("DELETE WHERE k = 1");
        b.replica.fetchFrom(a.replica);

        assertThat(b.remainingFiles()).isEqualTo(a.activeFiles());
    }

    @Test
    void aCopyThatArrivesJustAfterAMutationSoonCountsAsAnOrphan() throws IOException {
        MutatingReplica a = replica("a");
        MutatingReplica b = replica("b");
        a.insert(row(1, 1));
        a.replica.committer().begin();
        PartName name = a.replica.committer().newPartName(a.table().id(), "all", 0);
        Part uncommitted = a.store().files().write(name, a.table().columns().fields(), file -> {}, 0);
        byte[] content = Files.readAllBytes(a.store().files().folder().pathOf(name));
        a.mutate("DELETE WHERE k = 1");
        b.store().catchUp();

        b.store().files().receive(uncommitted, out -> out.write(content));

        assertThat(orphans(b, Set.of(name.table()), 1)).isEmpty();
        assertThat(orphans(b, Set.of(name.table()), 2)).containsExactly(name);
    }

    private static List<PartName> orphans(MutatingReplica replica, Set<UUID> tables, long minutes) {
        long now = TimeUnit.MINUTES.toMicros(minutes);
        return replica.store()
                .stateMachine()
                .read(state -> replica.store().localParts().orphans(state, tables, now, Duration.ofHours(1)));
    }

    /** The replica starts from a snapshot, so only the saved list can name its fallback parts. */
    private static List<Part> fallbackPartsAfterRestart(TestReplica replica) {
        replica.store().catchUp();
        replica.log().compact(replica.store().stateMachine().snapshot());
        replica.losePowerAndRestart();
        replica.store().catchUp();
        assertThat(replica.store().localParts().fallbackParts()).isEmpty();
        replica.newMaintenance();
        return replica.store().localParts().fallbackParts();
    }

    private static void checkCatchesUp(MutatingReplica behind, MutatingReplica leader) throws IOException {
        assertThat(behind.remainingFiles()).hasSize(2);
        assertThat(behind.store().localParts().fallbackParts()).isEmpty();

        behind.replica.fetchFrom(leader.replica);
        assertThat(behind.remainingFiles()).isEqualTo(leader.activeFiles());
        assertThat(behind.rows()).containsExactly("2 2");
    }

    /** Returns a replica that has two parts, and has not heard that they were merged and a row of them deleted. */
    private MutatingReplica downDuringMergeAndDelete(MutatingReplica leader) throws IOException {
        MutatingReplica down = replica("b");
        leader.insert(row(1, 1));
        leader.insert(row(2, 2));
        down.replica.fetchFrom(leader.replica);
        leader.optimize();
        leader.mutate("DELETE WHERE k = 1");
        return down;
    }

    private MutatingReplica replica(String name) {
        return new MutatingReplica(shard, name);
    }
}
