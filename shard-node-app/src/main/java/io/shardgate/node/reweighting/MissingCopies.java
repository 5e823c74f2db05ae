package io.shardgate.node.reweighting;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Routing;
import io.shardgate.cluster.Slots;
import io.shardgate.node.window.Finding;
import io.shardgate.node.window.Probe;
import io.shardgate.peer.NoAnswerException;
import io.shardgate.peer.Transport;
import io.shardgate.schema.Schema;
import io.shardgate.wire.Batch;
import io.shardgate.wire.Identity;
import io.shardgate.wire.Outcome;
import io.shardgate.wire.PackedPiece;
import io.shardgate.wire.Piece;
import io.shardgate.wire.Placement;
import io.shardgate.work.Surroundings;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Completes a first try that reached only some replicas of a table that is not Replicated. Its retry is routed by other
 * weights, so the replica that missed it gets the rows from the shards that have them now, each under an ID of its own.
 */
final class MissingCopies {
    private final ClusterView cluster;
    private final ShardLink link;
    private final Transport transport;
    private final int ownShard;

    MissingCopies(ClusterView cluster, ShardLink link, Transport transport, int ownShard) {
        this.cluster = cluster;
        this.link = link;
        this.transport = transport;
        this.ownShard = ownShard;
    }

    /** Returns once the replica has these of the piece's rows. */
    void send(Replica replica, Partitioned rows, BitSet missed, Schema schema) {
        Piece piece = rows.piece();
        int epoch = piece.placement().epoch();
        Routing routing = cluster.routingAtLeast(epoch);
        if (epoch < routing.epoch() && routing.isSettled()) {
            // The change did not wait for this piece, and the replica takes no more copies of its epoch.
            return;
        }
        BitSet lacking = (BitSet) missed.clone();
        for (Routing.Epoch earlier : routing.epochsBesides(epoch)) {
            lacking.andNot(copiedIn(earlier, replica, rows, schema));
        }
        if (!lacking.isEmpty()) {
            send(
                    replica,
                    piece.only(lacking)
                            .withIdentity(copyBy(ownShard, piece))
                            .withPlacement(new Placement(Placement.Mode.FOREGROUND, epoch)),
                    schema);
        }
    }

    /** The rows that the replica got in the same way from a retry in another epoch. */
    private BitSet copiedIn(Routing.Epoch epoch, Replica replica, Partitioned rows, Schema schema) {
        Piece piece = rows.piece();
        Map<Partitioned.Place, BitSet> byOwner = rows.byOwner(new Slots(epoch.weights()));
        List<Probe> probes = byOwner.keySet().stream()
                .map(place -> rows.probe(copyBy(place.shard(), piece).inEpoch(epoch.number()), place))
                .toList();
        UUID table = schema.storageOf(piece.table()).id();
        Iterator<Finding> findings = link.ask(
                        replica, new IdQuery(schema.version(), piece.placement().epoch(), table, probes))
                .findings()
                .iterator();
        BitSet copied = new BitSet();
        for (BitSet owned : byOwner.values()) {
            if (findings.next() != Finding.NEW) {
                copied.or(owned);
            }
        }
        return copied;
    }

    private static Identity copyBy(int shard, Piece piece) {
        Identity whole = piece.identity();
        return new Identity(whole.kind(), whole.token().and("copy").and(shard), whole.digest(), whole.clockColumns());
    }

    private void send(Replica replica, Piece piece, Schema schema) {
        Batch batch = new Batch(
                Surroundings.current().newId(), 1, schema.version(), List.of(new Batch.Item(1, PackedPiece.of(piece))));
        try {
            if (transport.send(replica, batch).get(0) instanceof Outcome.Failure failure) {
                throw failure.reason();
            }
        } catch (NoAnswerException silence) {
            throw silence.catalogued();
        }
    }
}
