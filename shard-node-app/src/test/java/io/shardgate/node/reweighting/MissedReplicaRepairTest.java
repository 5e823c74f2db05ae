package io.shardgate.node.reweighting;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.column.LongColumn;
import io.shardgate.node.dedup.DedupResult;
import io.shardgate.node.fixture.TestShard;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.protocol.PiecePlacement.Mode;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissedReplicaRepairTest {
    private static final Replica MISSED = new Replica(1, "a", "http://a", new UUID(0, 1));

    @RegisterExtension
    final TestShard shard = new TestShard("CREATE TABLE t (k UInt32) ENGINE = MergeTree ORDER BY k");

    /** A replica refuses a foreground copy of an earlier epoch, and acknowledged rows must not be refused. */
    @ParameterizedTest
    @CsvSource({"1, BACKGROUND, FOREGROUND", "0, BACKGROUND, BACKGROUND", "0, FOREGROUND, FOREGROUND"})
    void theMissedRowsAreSentEvenIfTheWeightsHaveChangedSinceTheRetry(int epoch, Mode ofRetry, Mode ofCopy) {
        ShardRouting routing = ShardRouting.of(new ClusterDefinition(1, List.of(1, 1), InternalReplication.AUTO))
                .withProposal(new ClusterDefinition(2, List.of(1, 2), InternalReplication.AUTO))
                .forced(Instant.EPOCH, Set.of());
        List<Piece> sent = new ArrayList<>();
        MissedReplicaRepair repair = new MissedReplicaRepair(
                any -> routing,
                (replica, query) ->
                        new BlockIdAnswer(0, Collections.nCopies(query.lookups().size(), DedupResult.NEW)),
                (replica, batch) -> {
                    sent.add(batch.items().get(0).piece().unpack());
                    return List.of(new PieceOutcome.Applied(1, 0, false));
                },
                1);

        repair.send(MISSED, retry(ofRetry, epoch), BitSet.valueOf(new long[] {0b10}), shard.schema());

        assertThat(sent).singleElement().satisfies(copy -> {
            assertThat(((LongColumn) copy.rows().column(0)).get(0)).isEqualTo(8);
            assertThat(copy.rows().rows()).isOne();
            assertThat(copy.placement().mode()).isEqualTo(ofCopy);
        });
    }

    private PartitionedPiece retry(Mode mode, int epoch) {
        Schema schema = shard.schema();
        LocalTable table = schema.storageOf(new TableName("default", "t"));
        LongColumn keys = new LongColumn(new long[] {7, 8});
        Piece piece = new Piece(
                new UUID(0, 0),
                0,
                table.name(),
                schema.version(),
                Instant.EPOCH,
                new BlockIdentity(BlockIdentity.Kind.GIVEN, Hash128.of("token"), 1, Set.of()),
                new PiecePlacement(mode, epoch, keys),
                Map.of(),
                new Block(table.columns().fields(), List.of(keys), 2),
                Piece.NO_OFFSETS);
        return PartitionedPiece.of(table, piece, new ViewGraph(schema)).orElseThrow();
    }
}
