package io.shardgate.node.reweighting;

import io.shardgate.client.BatchTransport;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.ShardSlots;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.dedup.DedupResult;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Removes from a piece the rows that another try of its block has stored under other shard weights. A row's <i>former
 * owner</i> is the shard to which those weights sent it.
 *
 * <p>A shard that has a block's ID for some epoch holds all of the block's rows that it owned in that epoch. So each
 * row is looked up at its owner in every other epoch, and the shards need not agree on anything. The rows that no shard
 * has are stored here, under this epoch's ID. {@link ShardRouting} ensures that no try from an earlier epoch is stored after
 * the lookup.
 */
public final class FormerOwnerFilter {
    private final ClusterView cluster;
    private final BlockIdQueryClient queryClient;
    private final MissedReplicaRepair repair;
    private final Map<List<Integer>, ShardSlots> slots = new ConcurrentHashMap<>();

    /** For each table and shard, the oldest epoch of which that shard may still hold block IDs. */
    private final Map<Owner, Integer> oldestEpochs = new ConcurrentHashMap<>();

    /**
     * What the former owners said about a piece.
     *
     * @param rows how many of the piece's rows they hold
     * @param isConflict whether the piece's token or key has been used for other rows
     * @param isChecked false if the rows did not fit their table, so that no shard could be asked about them
     */
    public record StoredElsewhere(int rows, boolean isConflict, boolean isChecked) {
        public static final StoredElsewhere NOTHING = new StoredElsewhere(0, false, true);
        static final StoredElsewhere UNCHECKED = new StoredElsewhere(0, false, false);
    }

    public record FilteredPiece(Piece remaining, StoredElsewhere storedElsewhere) {}

    private record Owner(UUID table, int shard) {}

    /** A piece's rows in one partition that one shard owned in one epoch. */
    private record OwnedRows(
            FormerOwnerQuery query,
            DedupLookup lookup,
            Optional<DedupLookup> key,
            PartitionedPiece piece,
            BitSet rows) {}

    public FormerOwnerFilter(
            ClusterView cluster, BlockIdQueryClient queryClient, BatchTransport transport, int ownShard) {
        this.cluster = cluster;
        this.queryClient = queryClient;
        repair = new MissedReplicaRepair(cluster::routingAtLeast, queryClient, transport, ownShard);
    }

    public static boolean appliesTo(Piece piece) {
        return piece.placement().keys().size() > 0;
    }

    /** Returns each piece without the rows that are stored elsewhere. Throws if a former owner does not answer. */
    public List<FilteredPiece> filter(List<Piece> pieces, Schema schema, ViewGraph views) {
        Map<FormerOwnerQuery.Target, FormerOwnerQuery> queries = new LinkedHashMap<>();
        List<Optional<List<OwnedRows>>> ownedRows = pieces.stream()
                .map(piece -> lookupsFor(piece, schema, views, queries))
                .toList();
        queries.forEach((target, query) -> {
            query.ask(queryClient, cluster, schema);
            oldestEpochs.merge(new Owner(target.table(), target.shard()), query.oldestEpoch(), Math::max);
        });
        return IntStream.range(0, pieces.size())
                .mapToObj(i -> ownedRows
                        .get(i)
                        .map(own -> filtered(pieces.get(i), own, schema))
                        .orElseGet(() -> new FilteredPiece(pieces.get(i), StoredElsewhere.UNCHECKED)))
                .toList();
    }

    /**
     * Groups a piece's rows by former owner, oldest epoch first, and adds their block IDs to the queries. Returns
     * nothing if the rows do not fit their table.
     */
    private Optional<List<OwnedRows>> lookupsFor(
            Piece piece, Schema schema, ViewGraph views, Map<FormerOwnerQuery.Target, FormerOwnerQuery> queries) {
        LocalTable table = piece.tableIn(schema).orElse(null);
        if (table == null || !appliesTo(piece)) {
            return Optional.of(List.of());
        }
        int own = piece.placement().epoch();
        List<ShardRouting.Epoch> epochs = cluster.routingAtLeast(own).epochsOtherThan(own).stream()
                .filter(epoch -> IntStream.rangeClosed(1, epoch.weights().size())
                        .anyMatch(shard -> mayHold(table, shard, epoch)))
                .toList();
        if (epochs.isEmpty()) {
            return Optional.of(List.of());
        }
        PartitionedPiece rows = PartitionedPiece.of(table, piece, views).orElse(null);
        if (rows == null) {
            return Optional.empty();
        }
        Optional<DedupLookup> key = DedupLookup.ofKey(piece.identity());
        List<OwnedRows> ownedRows = new ArrayList<>();
        for (ShardRouting.Epoch epoch : epochs) {
            BlockIdentity identity = piece.identity().inEpoch(epoch.number());
            rows.byOwner(slots.computeIfAbsent(epoch.weights(), ShardSlots::new))
                    .forEach((shardPartition, owned) -> {
                        if (mayHold(table, shardPartition.shard(), epoch)) {
                            FormerOwnerQuery query = queries.computeIfAbsent(
                                    new FormerOwnerQuery.Target(table.id(), shardPartition.shard(), own),
                                    FormerOwnerQuery::new);
                            DedupLookup lookup = rows.lookup(identity, shardPartition);
                            query.add(lookup, epoch);
                            key.ifPresent(each -> query.add(each, epoch));
                            ownedRows.add(new OwnedRows(query, lookup, key, rows, owned));
                        }
                    });
        }
        return Optional.of(ownedRows);
    }

    private boolean mayHold(LocalTable table, int shard, ShardRouting.Epoch epoch) {
        return epoch.weights().get(shard - 1) > 0
                && oldestEpochs.getOrDefault(new Owner(table.id(), shard), 0) <= epoch.number();
    }

    private FilteredPiece filtered(Piece piece, List<OwnedRows> ownedRows, Schema schema) {
        BitSet stored = new BitSet();
        Map<Replica, BitSet> missed = new LinkedHashMap<>();
        boolean isConflict = false;
        for (OwnedRows owned : ownedRows) {
            Map<Replica, DedupResult> results = owned.query().results(owned.lookup());
            isConflict |= results.containsValue(DedupResult.CONFLICT)
                    || owned.key()
                            .filter(key -> owned.query().results(key).containsValue(DedupResult.CONFLICT))
                            .isPresent();
            // A shard records a block's ID even if it left out rows that were stored elsewhere. So each row is at the
            // earliest of its owners that has the ID.
            owned.rows().andNot(stored);
            if (!results.values().stream().allMatch(DedupResult.NEW::equals)
                    && !owned.rows().isEmpty()) {
                stored.or(owned.rows());
                results.forEach((replica, result) -> {
                    if (result == DedupResult.NEW) {
                        missed.computeIfAbsent(replica, first -> new BitSet()).or(owned.rows());
                    }
                });
            }
        }
        if (!isConflict) {
            missed.forEach(
                    (replica, rows) -> repair.send(replica, ownedRows.get(0).piece(), rows, schema));
        }
        int count = stored.cardinality();
        BitSet remaining = (BitSet) stored.clone();
        remaining.flip(0, piece.rows().rows());
        return new FilteredPiece(
                count == 0 ? piece : piece.filter(remaining), new StoredElsewhere(count, isConflict, true));
    }
}
