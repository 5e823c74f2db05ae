package io.shardgate.node.ingest;

import static io.shardgate.node.ingest.TestPieces.OTHER_SOURCE;
import static io.shardgate.node.ingest.TestPieces.SOURCE;
import static io.shardgate.node.ingest.TestPieces.duplicate;
import static io.shardgate.node.ingest.TestPieces.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.partition.PartitionCommandExecutor;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The table {@code t} has been exchanged with one that has other partitions, and is now named {@code old}. */
class NameHandoversTest {
    @RegisterExtension
    final TestShard shard = new TestShard(
            "CREATE TABLE t (k UInt32) ENGINE = ReplicatedMergeTree ORDER BY k",
            "CREATE TABLE old (k UInt32) ENGINE = ReplicatedMergeTree PARTITION BY k ORDER BY k",
            "EXCHANGE TABLES t AND old");

    private final TestPieces pieces = new TestPieces(shard.schema());

    @Test
    void aPieceGoesToTheTableThatHadTheNameWhenItWasAccepted() {
        assertThat(commit(SOURCE, 0, before(piece()))).isEqualTo(stored(2));
        assertThat(commit(SOURCE, 0, before(piece()))).isEqualTo(new PieceOutcome.AppliedBefore());

        assertThat(List.of(rowsIn("old"), rowsIn("t"))).containsExactly(2L, 0L);
    }

    @Test
    void aRetryWithATokenFindsItsFirstTryInTheFormerTable() {
        commit(SOURCE, 0, before(withToken(piece(), 1)));

        assertThat(commit(OTHER_SOURCE, 0, withToken(piece(), 1))).isEqualTo(duplicate(2));
        assertThat(rowsIn("t")).isZero();
    }

    @Test
    void aLateFirstTryFindsItsRetryInThePresentTable() {
        commit(OTHER_SOURCE, 0, withToken(piece(), 1));

        assertThat(commit(SOURCE, 0, before(withToken(piece(), 1)))).isEqualTo(duplicate(2));
        assertThat(rowsIn("old")).isZero();
    }

    @Test
    void equalRowsWithoutATokenAndOtherRowsWithTheTokenAreNew() {
        commit(SOURCE, 0, before(piece()));
        commit(SOURCE, 1, before(withToken(piece(), 1)));

        assertThat(commit(SOURCE, 2, piece())).isEqualTo(stored(2));
        assertThat(commit(SOURCE, 3, withToken(piece(), 2))).isEqualTo(stored(2));
    }

    @Test
    void theSameTokenAfterMoreThanAnHourIsAReload() {
        commit(SOURCE, 0, before(withToken(piece(), 1)));
        Instant later = Instant.EPOCH
                .plus(shard.replica("a").store().stateMachine().now(), ChronoUnit.MICROS)
                .plus(Duration.ofMinutes(61));

        assertThat(commit(
                        SOURCE,
                        1,
                        acceptedAt(withToken(piece(), 1), shard.schema().version(), later)))
                .isEqualTo(stored(2));
    }

    @Test
    void theSameTokenIsAReloadOnlyIfItsPartitionWasDroppedSinceTheFirstTry() {
        Piece retry = withToken(piece(), 1);
        dropPartitionOf(retry);
        commit(SOURCE, 0, before(retry));
        assertThat(commit(OTHER_SOURCE, 0, retry)).isEqualTo(duplicate(2));

        dropPartitionOf(retry);

        assertThat(commit(OTHER_SOURCE, 1, retry)).isEqualTo(stored(2));
    }

    private void dropPartitionOf(Piece piece) {
        LocalTable table = piece.tableIn(shard.schema()).orElseThrow();
        TableStore store = shard.replica("a").store();
        store.upgradeIfDue();
        PartitionCommandExecutor commands = new PartitionCommandExecutor(new NodeStores(store, store));
        List.of("1", "2").forEach(partition -> commands.dropWithoutReceipt(shard.schema(), table, partition));
    }

    private Piece piece() {
        return pieces.piece("t", 1, 2);
    }

    private static Piece before(Piece piece) {
        return acceptedAt(piece, piece.schemaVersion() - 1, piece.time());
    }

    private static Piece acceptedAt(Piece piece, long version, Instant time) {
        return new Piece(
                piece.insertId(),
                piece.blockNumber(),
                piece.table(),
                version,
                time,
                piece.identity(),
                piece.placement(),
                piece.settings(),
                piece.rows(),
                piece.offsets());
    }

    private static Piece withToken(Piece piece, long digestOfRows) {
        return piece.withIdentity(
                new BlockIdentity(BlockIdentity.Kind.GIVEN, Hash128.of("token"), digestOfRows, Set.of()));
    }

    private PieceOutcome commit(UUID source, long sequence, Piece piece) {
        return pieces.commit(shard.replica("a"), pieces.batch(source, sequence, piece))
                .get(0);
    }

    private long rowsIn(String table) {
        UUID id = shard.schema().table(new TableName("default", table)).id();
        return shard.replica("a")
                .store()
                .stateMachine()
                .read(state ->
                        state.table(id).parts().stream().mapToLong(Part::rows).sum());
    }
}
