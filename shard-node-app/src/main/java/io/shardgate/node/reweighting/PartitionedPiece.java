package io.shardgate.node.reweighting;

import io.shardgate.cluster.ShardSlots;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.Insert;
import io.shardgate.insert.PieceDefaults;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.ViewGraph;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.engine.PartitionKey;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A piece with the partition of each row, from which follow the block IDs that any shard has recorded for it. */
record PartitionedPiece(
        Piece piece,
        LocalTable table,
        Settings settings,
        ViewGraph views,
        PartitionKey.Partitions partitions,
        boolean followsClock) {
    /** A shard and a partition, which is given as its index among the piece's partitions. */
    record ShardPartition(int shard, int partition) {}

    /** Partitions the piece. Returns nothing if the rows do not fit the table, and the commit then reports why. */
    static Optional<PartitionedPiece> of(LocalTable table, Piece piece, ViewGraph views) {
        try {
            Settings settings = StatementSettings.DEFAULTS.with(piece.settings());
            DefaultValueFiller.Filled filled = PieceDefaults.fill(table, piece);
            return Optional.of(new PartitionedPiece(
                    piece,
                    table,
                    settings,
                    views,
                    table.partitionKey().split(filled.block(), Insert.partitionLimit(settings)),
                    table.partitionKey().dependsOnAny(filled.clockColumns())));
        } catch (ShardgateException misfit) {
            if (misfit.isTransient()) {
                throw misfit;
            }
            return Optional.empty();
        }
    }

    /** Returns the rows that each shard gets of each partition under the given weights. */
    Map<ShardPartition, BitSet> byOwner(ShardSlots slots) {
        int count = partitions.ids().size();
        BitSet[] owned = new BitSet[slots.shardCount() * count];
        Map<ShardPartition, BitSet> byOwner = new LinkedHashMap<>();
        LongColumn keys = piece.placement().keys();
        for (int row = 0; row < keys.size(); row++) {
            int shard = slots.shardOf(keys.get(row));
            int partition = partitions.groups().groupOf(row);
            int at = (shard - 1) * count + partition;
            if (owned[at] == null) {
                owned[at] = new BitSet();
                byOwner.put(new ShardPartition(shard, partition), owned[at]);
            }
            owned[at].set(row);
        }
        return byOwner;
    }

    DedupLookup lookup(BlockIdentity identity, ShardPartition shardPartition) {
        String partition = partitions.ids().get(shardPartition.partition());
        return DedupLookup.forViews(table, identity, settings, views)
                .orElseGet(() ->
                        DedupLookup.of(table.windowFor(settings), identity, partition, followsClock, piece.time()));
    }
}
