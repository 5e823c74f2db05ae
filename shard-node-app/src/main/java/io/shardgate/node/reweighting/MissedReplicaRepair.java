package io.shardgate.node.reweighting;

import io.shardgate.client.BatchTransport;
import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.ShardSlots;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.dedup.DedupResult;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.PackedPiece;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.protocol.PiecePlacement.Mode;
import io.shardgate.schema.Schema;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;

/**
 * Completes a first try that reached only some replicas of a table that is not Replicated. The retry is routed by other
 * weights, so it never reaches the replica that missed the rows. Instead, each shard that receives the retry forwards
 * its share of those rows to that replica, under a block ID of its own.
 */
final class MissedReplicaRepair {
    private final IntFunction<ShardRouting> routingAtLeast;
    private final BlockIdQueryClient queryClient;
    private final BatchTransport transport;
    private final int ownShard;

    MissedReplicaRepair(
            IntFunction<ShardRouting> routingAtLeast,
            BlockIdQueryClient queryClient,
            BatchTransport transport,
            int ownShard) {
        this.routingAtLeast = routingAtLeast;
        this.queryClient = queryClient;
        this.transport = transport;
        this.ownShard = ownShard;
    }

    /** Sends the missed rows to the replica, and returns once it has stored them. */
    void send(Replica replica, PartitionedPiece rows, BitSet missed, Schema schema) {
        Piece piece = rows.piece();
        int epoch = piece.placement().epoch();
        ShardRouting routing = routingAtLeast.apply(epoch);
        // If the weights have changed without waiting for this piece, the replica takes only acknowledged rows of its
        // epoch.
        Mode mode = epoch < routing.epoch() && routing.isSettled()
                ? piece.placement().mode()
                : Mode.FOREGROUND;
        BitSet lacking = (BitSet) missed.clone();
        for (ShardRouting.Epoch earlier : routing.epochsOtherThan(epoch)) {
            lacking.andNot(copiedIn(earlier, replica, rows, schema));
        }
        if (!lacking.isEmpty()) {
            send(
                    replica,
                    piece.filter(lacking)
                            .withIdentity(copyBy(ownShard, piece))
                            .withPlacement(new PiecePlacement(mode, epoch)),
                    schema);
        }
    }

    /** Returns the rows that were already forwarded to the replica by a retry in another epoch. */
    private BitSet copiedIn(ShardRouting.Epoch epoch, Replica replica, PartitionedPiece rows, Schema schema) {
        Piece piece = rows.piece();
        Map<PartitionedPiece.ShardPartition, BitSet> byOwner = rows.byOwner(new ShardSlots(epoch.weights()));
        List<DedupLookup> lookups = byOwner.keySet().stream()
                .map(shardPartition ->
                        rows.lookup(copyBy(shardPartition.shard(), piece).inEpoch(epoch.number()), shardPartition))
                .toList();
        UUID table = piece.tableIn(schema).orElseThrow().id();
        Iterator<DedupResult> results = queryClient
                .ask(
                        replica,
                        new BlockIdQuery(schema.version(), piece.placement().epoch(), table, lookups))
                .results()
                .iterator();
        BitSet copied = new BitSet();
        for (BitSet owned : byOwner.values()) {
            if (results.next() != DedupResult.NEW) {
                copied.or(owned);
            }
        }
        return copied;
    }

    private static BlockIdentity copyBy(int shard, Piece piece) {
        BlockIdentity whole = piece.identity();
        return new BlockIdentity(
                whole.kind(), whole.token().combine("copy").combine(shard), whole.digest(), whole.clockColumns());
    }

    private void send(Replica replica, Piece piece, Schema schema) {
        Batch batch = new Batch(
                TimeAndRandom.current().newId(),
                1,
                schema.version(),
                List.of(new Batch.Item(1, PackedPiece.of(piece))));
        try {
            if (transport.send(replica, batch).get(0) instanceof PieceOutcome.Failure failure) {
                throw failure.reason();
            }
        } catch (NoResponseException noResponse) {
            throw noResponse.toShardgateException();
        }
    }
}
