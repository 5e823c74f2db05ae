package io.shardgate.node.ingest;

import static io.shardgate.node.ingest.TestPieces.OTHER_SOURCE;
import static io.shardgate.node.ingest.TestPieces.SOURCE;
import static io.shardgate.node.ingest.TestPieces.duplicate;
import static io.shardgate.node.ingest.TestPieces.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.node.fixture.ScriptedLog;
import io.shardgate.node.fixture.TestReplica;
import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.state.BlockIdFilter;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GroupCommitTest {
    @RegisterExtension
    final TestShard shard = new TestShard(
            "CREATE TABLE t (k UInt32) ENGINE = ReplicatedMergeTree PARTITION BY intDiv(k, 100) ORDER BY k");

    private final TestPieces pieces = new TestPieces(shard.schema());

    @Test
    void piecesOfAllSourcesShareOneSortedPartForEachPartition() {
        TestReplica a = shard.replica("a");
        List<PendingPiece> waiting = new ArrayList<>(pieces.batch(SOURCE, 0, piece(3, 101), piece(1)));
        waiting.addAll(pieces.batch(OTHER_SOURCE, 0, piece(2, 100)));

        assertThat(pieces.commit(a, waiting)).containsExactly(stored(2), stored(1), stored(2));
        assertThat(a.rowsByPart()).containsExactly(List.of(1L, 2L, 3L), List.of(100L, 101L));
    }

    @Test
    void aPartIsNeitherVisibleNorDeletedBeforeItsEntryIsAppended() {
        TestReplica a = shard.replica("a");
        List<Object> seenDuringPush = new ArrayList<>();
        a.peer()
                .duringNextPush(() -> seenDuringPush.addAll(
                        List.of(a.activeParts(), a.keepsFile(a.peer().pushed().get(0)))));

        assertThat(commit(a, SOURCE, 0, piece(1))).containsExactly(stored(1));
        assertThat(seenDuringPush).containsExactly(List.of(), true);
        assertThat(a.rowsByPart()).containsExactly(List.of(1L));
    }

    @Test
    void acknowledgedRowsSurviveAPowerFailureAndTheirResendIsRecognised() {
        TestReplica a = shard.replica("a");
        List<List<Long>> acknowledged = new ArrayList<>();
        // A power failure keeps some unsynced writes by chance, so one round would prove little.
        for (long round = 0; round < 8; round++) {
            assertThat(commit(a, SOURCE, round, piece(round))).containsExactly(stored(1));
            acknowledged.add(List.of(round));
            a.losePowerAndRestart();

            assertThat(commit(a, SOURCE, round, piece(round))).containsExactly(new PieceOutcome.AppliedBefore());
            assertThat(a.rowsByPart()).isEqualTo(acknowledged);
        }
    }

    @Test
    void afterAnotherReplicasAppendItPlansAgainAndKeepsThePartsThatDidNotChange() {
        TestReplica a = shard.replica("a");
        TestReplica b = shard.replica("b");
        a.peer().duringNextPush(() -> commit(b, OTHER_SOURCE, 0, piece(100)));

        assertThat(commit(a, SOURCE, 0, piece(1), piece(100), piece(101)))
                .containsExactly(stored(1), duplicate(1), stored(1));

        List<PartName> written = a.peer().pushed();
        assertThat(written).extracting(PartName::partition).containsExactly("0", "1", "1");
        assertThat(a.activeParts())
                .extracting(Part::name)
                .containsExactly(written.get(0), b.peer().pushed().get(0), written.get(2));
        assertThat(a.activeParts()).extracting(Part::rows).containsOnly(1L);
        assertThat(a.hasFile(written.get(1))).isFalse();
    }

    @Test
    void aPieceThatAnotherReplicaCommitsFirstIsNotStoredAgain() {
        TestReplica a = shard.replica("a");
        TestReplica b = shard.replica("b");
        a.peer().duringNextPush(() -> commit(b, SOURCE, 0, piece(1)));

        assertThat(commit(a, SOURCE, 0, piece(1))).containsExactly(new PieceOutcome.AppliedBefore());
        assertThat(a.activeParts()).extracting(Part::name).isEqualTo(b.peer().pushed());
        assertThat(a.hasFile(a.peer().pushed().get(0))).isFalse();
    }

    @Test
    void aReplicaThatIsBehindDoesNotDropRowsWhoseBlockIdHasBeenCleared() {
        TestReplica a = shard.replica("a");
        TestReplica b = shard.replica("b");
        commit(a, SOURCE, 0, piece(1));
        UUID table = b.activeParts().get(0).name().table();
        b.store().appendChanges(b.store().prepareToClear(table, BlockIdFilter.wholePartition("0")));

        assertThat(commit(a, SOURCE, 1, piece(1))).containsExactly(stored(1));
    }

    @Test
    void anUnknownOutcomeKeepsTheFileForAnEntryThatArrivesLate() {
        TestReplica a = shard.replica("a");
        PartName part = commitWithUnknownOutcome(a);

        assertThat(a.log().deliverLostRequest()).isTrue();

        assertThat(commit(a, SOURCE, 0, piece(1))).containsExactly(new PieceOutcome.AppliedBefore());
        assertThat(a.keepsFile(part)).isTrue();
        assertThat(a.rowsByPart()).containsExactly(List.of(1L));
    }

    @Test
    void theResendAfterAnUnknownOutcomeFencesTheLostEntryAndFreesItsFile() {
        TestReplica a = shard.replica("a");
        PartName part = commitWithUnknownOutcome(a);

        assertThat(commit(a, SOURCE, 0, piece(1))).containsExactly(stored(1));

        assertThat(a.log().deliverLostRequest()).isFalse();
        assertThat(a.keepsFile(part)).isFalse();
        assertThat(a.rowsByPart()).containsExactly(List.of(1L));
    }

    @Test
    void aFailedPushDefersOnlyThePiecesThatNeedAQuorum() {
        TestReplica a = shard.replica("a");
        a.peer().failPushes();
        Piece needsQuorum = TestPieces.with(piece(2), Map.of("insert_quorum", "2"), Piece.NO_OFFSETS);

        assertThat(commit(a, SOURCE, 0, piece(1), needsQuorum))
                .map(TestPieces::describe)
                .containsExactly("Applied", "Deferred TOO_FEW_LIVE_REPLICAS");
        assertThat(a.rowsByPart()).containsExactly(List.of(1L));
    }

    /** Loses the entry's request and then the fence's, and returns the part that is in doubt. */
    private PartName commitWithUnknownOutcome(TestReplica replica) {
        replica.peer().duringNextPush(() -> replica.log().lose(ScriptedLog.Loss.REQUEST, ScriptedLog.Loss.REQUEST));

        assertThat(commit(replica, SOURCE, 0, piece(1)))
                .map(TestPieces::describe)
                .containsExactly("Unknown UNKNOWN_STATUS_OF_INSERT");

        PartName part = replica.peer().pushed().get(0);
        assertThat(replica.activeParts()).isEmpty();
        assertThat(replica.keepsFile(part)).isTrue();
        return part;
    }

    private Piece piece(long... keys) {
        return pieces.piece("t", keys);
    }

    private List<PieceOutcome> commit(TestReplica replica, UUID source, long firstSequence, Piece... batch) {
        return pieces.commit(replica, pieces.batch(source, firstSequence, batch));
    }
}
