package io.shardgate.node.ingest;

import static io.shardgate.node.ingest.TestPieces.OTHER_SOURCE;
import static io.shardgate.node.ingest.TestPieces.SOURCE;
import static io.shardgate.node.ingest.TestPieces.duplicate;
import static io.shardgate.node.ingest.TestPieces.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.column.LongColumn;
import io.shardgate.node.fixture.TestReplica;
import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CommitPlanTest {
    private static final String DEFINITION =
            " (k UInt32) ENGINE = ReplicatedMergeTree PARTITION BY intDiv(k, 100) ORDER BY k";

    @RegisterExtension
    final TestShard shard = new TestShard(
            "CREATE TABLE t" + DEFINITION,
            "CREATE TABLE one_part" + DEFINITION + " SETTINGS parts_to_delay_insert = 1, parts_to_throw_insert = 1");

    private final TestPieces pieces = new TestPieces(shard.schema());

    @Test
    void aResendIsKnownByItsSequenceNumberAloneAndNeedsNoEntry() {
        commit(pieces.batch(SOURCE, 7, piece(1)));

        CommitPlan plan = plan(pieces.batch(SOURCE, 7, piece(2)));

        assertThat(plan.outcomes().values()).containsExactly(new PieceOutcome.AppliedBefore());
        assertThat(plan.needsEntry()).isFalse();
    }

    @Test
    void aRetryIsKnownByItsBlockIdAndNeedsAnEntryButNoPart() {
        commit(pieces.batch(SOURCE, 0, piece(1, 2)));

        CommitPlan plan = plan(pieces.batch(OTHER_SOURCE, 0, piece(1, 2)));

        assertThat(plan.outcomes().values()).containsExactly(duplicate(2));
        assertThat(plan.needsEntry()).isTrue();
        assertThat(plan.plannedParts()).isEmpty();
    }

    @Test
    void eachPartitionOfAPieceIsDeduplicatedOnItsOwn() {
        commit(pieces.batch(SOURCE, 0, piece(1, 2)));

        CommitPlan plan = plan(pieces.batch(SOURCE, 1, piece(1, 2, 100)));

        assertThat(plan.outcomes().values()).containsExactly(new PieceOutcome.Applied(1, 2, false));
        assertThat(plan.plannedParts()).extracting(PlannedPart::partition).containsExactly("1");
    }

    @Test
    void duplicateRowsAreCountedOnlyOnceFormat2HasBegun() {
        List<PendingPiece> waiting = pieces.batch(SOURCE, 0, piece(1, 2), piece(1, 2, 100), piece(1, 2));

        assertThat(duplicatesIn(planInPresentFormat(waiting)))
                .extracting("duplicates", "rows")
                .containsExactly(2L, 0L);
        assertThat(duplicatesIn(plan(waiting))).extracting("duplicates", "rows").containsExactly(2L, 4L);
    }

    @Test
    void aResendAndARetryAreKnownWithinOnePlan() {
        List<PendingPiece> waiting = new ArrayList<>(pieces.batch(SOURCE, 0, piece(1)));
        waiting.addAll(pieces.batch(SOURCE, 0, piece(1)));
        waiting.addAll(pieces.batch(OTHER_SOURCE, 0, piece(1)));

        assertThat(plan(waiting).outcomes().values())
                .containsExactly(stored(1), new PieceOutcome.AppliedBefore(), duplicate(1));
    }

    @Test
    void aTokenThatIsUsedForOtherRowsIsAConflict() {
        commit(pieces.batch(SOURCE, 0, withToken(piece(1), 11)));

        CommitPlan plan = plan(pieces.batch(SOURCE, 1, withToken(piece(1), 11), withToken(piece(2), 22)));

        assertThat(plan.outcomes().values()).containsExactly(duplicate(1), new PieceOutcome.Applied(0, 1, true));
    }

    @Test
    void rowsWhoseOffsetsHaveBeenAppliedAreLeftOut() {
        commit(pieces.gaplessBatch(SOURCE, 11, withOffsets(piece(1, 2), 10, 11)));

        assertThat(commit(pieces.gaplessBatch(SOURCE, 12, withOffsets(piece(1, 2, 3), 10, 11, 12))))
                .containsExactly(new PieceOutcome.Applied(1, 2, false));
        assertThat(replica().rowsByPart()).containsExactly(List.of(1L, 2L), List.of(3L));
    }

    @Test
    void aPieceThatFailsHalfWayLeavesNoRowsBlockIdsOrSequenceNumber() {
        commit(pieces.batch(SOURCE, 0, pieces.piece("one_part", 100)));
        // Partition 0 is added first, and then partition 1 turns out to be full.
        List<PendingPiece> waiting = new ArrayList<>(pieces.batch(SOURCE, 1, pieces.piece("one_part", 1, 101)));
        waiting.addAll(pieces.batch(OTHER_SOURCE, 0, pieces.piece("one_part", 1)));

        List<PieceOutcome> outcomes = commit(waiting);

        assertThat(TestPieces.describe(outcomes.get(0))).isEqualTo("Deferred TOO_MANY_PARTS");
        assertThat(outcomes.get(1)).isEqualTo(stored(1));
        assertThat(replica().rowsByPart()).containsExactly(List.of(1L), List.of(100L));
        assertThat(applied(SOURCE).contains(1)).isFalse();
    }

    @Test
    void aDeferredPieceHoldsBackOnlyTheLaterPiecesOfItsTable() {
        commit(pieces.batch(SOURCE, 0, pieces.piece("one_part", 1)));

        CommitPlan plan =
                plan(pieces.batch(SOURCE, 1, pieces.piece("one_part", 2), pieces.piece("one_part", 100), piece(1)));

        assertThat(plan.outcomes().values())
                .map(TestPieces::describe)
                .containsExactly("Deferred TOO_MANY_PARTS", "Deferred TOO_MANY_PARTS", "Applied");
    }

    @Test
    void aRefusedPieceLeavesAGapUnlessItsBatchIsGapless() {
        Piece refused =
                TestPieces.with(piece(1, 100), Map.of("max_partitions_per_insert_block", "1"), Piece.NO_OFFSETS);

        assertThat(commit(pieces.gaplessBatch(OTHER_SOURCE, 0, refused, piece(2))))
                .hasOnlyElementsOfType(PieceOutcome.Refused.class);
        assertThat(commit(pieces.batch(SOURCE, 0, refused, piece(2))))
                .hasExactlyElementsOfTypes(PieceOutcome.Refused.class, PieceOutcome.Applied.class);
        assertThat(applied(SOURCE).contains(0)).isFalse();
        assertThat(applied(SOURCE).contains(1)).isTrue();
    }

    @Test
    void onlyForegroundPiecesOfAnEarlierEpochAreTurnedAway() {
        replica().store().upgradeIfDue();
        replica().store().appendChanges(state -> List.of(new StateChange.EnterEpoch(1)));

        CommitPlan plan = plan(pieces.batch(
                SOURCE,
                0,
                piece(1).withPlacement(new PiecePlacement(PiecePlacement.Mode.BACKGROUND, 0)),
                piece(2).withPlacement(new PiecePlacement(PiecePlacement.Mode.FOREGROUND, 1)),
                piece(3).withPlacement(new PiecePlacement(PiecePlacement.Mode.FOREGROUND, 0))));

        assertThat(plan.outcomes().values())
                .map(TestPieces::describe)
                .containsExactly("Applied", "Applied", "Deferred TABLE_IS_READ_ONLY");
    }

    private TestReplica replica() {
        return shard.replica("a");
    }

    private CommitPlan plan(List<PendingPiece> waiting) {
        replica().store().upgradeIfDue();
        return planInPresentFormat(waiting);
    }

    private static StateChange duplicatesIn(CommitPlan plan) {
        Part any = new Part(new PartName(SOURCE, "all", 3, 4, 5, 6), 1, 1, 1, 1, 1, CommitTimeRange.at(1));
        return plan.entry(planned -> any).changes().get(0);
    }

    private CommitPlan planInPresentFormat(List<PendingPiece> waiting) {
        TableStore store = replica().store();
        long now = store.stateMachine().now();
        return store.stateMachine()
                .read(state -> new CommitPlan(state, now, pieces.preparer(), store, 2, new WriteFailures(), waiting));
    }

    private List<PieceOutcome> commit(List<PendingPiece> waiting) {
        return pieces.commit(replica(), waiting);
    }

    private AppliedSequences applied(UUID source) {
        return replica().store().stateMachine().read(state -> state.appliedSequences(source));
    }

    private Piece piece(long... keys) {
        return pieces.piece("t", keys);
    }

    private static Piece withToken(Piece piece, long digestOfRows) {
        return piece.withIdentity(
                new BlockIdentity(BlockIdentity.Kind.GIVEN, Hash128.of("token"), digestOfRows, Set.of()));
    }

    private static Piece withOffsets(Piece piece, long... offsets) {
        return TestPieces.with(piece, Map.of(), new LongColumn(offsets));
    }
}
