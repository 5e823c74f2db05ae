package io.shardgate.node.reweighting;

import io.shardgate.cluster.Slots;
import io.shardgate.data.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.Defaults;
import io.shardgate.insert.Insert;
import io.shardgate.node.window.Probe;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.PartitionKey;
import io.shardgate.schema.ViewGraph;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.wire.Identity;
import io.shardgate.wire.Piece;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A piece's rows by partition, as its table divides them and so as any shard has recorded their IDs. */
record Partitioned(
        Piece piece,
        LocalTable table,
        Settings settings,
        ViewGraph views,
        PartitionKey.Partitions partitions,
        boolean followsClock) {
    /** @param partition its index among the piece's */
    record Place(int shard, int partition) {}

    /** Nothing, if the rows do not fit the table. Their commit then refuses them with the reason. */
    static Optional<Partitioned> of(LocalTable table, Piece piece, ViewGraph views) {
        try {
            Settings settings = StatementSettings.DEFAULTS.with(piece.settings());
            Defaults.Filled filled = Defaults.fill(table, piece);
            return Optional.of(new Partitioned(
                    piece,
                    table,
                    settings,
                    views,
                    table.partitionKey().of(filled.block(), Insert.partitionLimit(settings)),
                    table.partitionKey().dependsOnAny(filled.clockColumns())));
        } catch (ShardgateException misfit) {
            if (misfit.isTransient()) {
                throw misfit;
            }
            return Optional.empty();
        }
    }

    /** The rows that each shard gets of each partition under some weights. */
    Map<Place, BitSet> byOwner(Slots slots) {
        int count = partitions.ids().size();
        BitSet[] owned = new BitSet[slots.shardCount() * count];
        Map<Place, BitSet> byOwner = new LinkedHashMap<>();
        LongColumn keys = piece.placement().keys();
        for (int row = 0; row < keys.size(); row++) {
            int shard = slots.shardOf(keys.get(row));
            int partition = partitions.groups().of(row);
            int at = (shard - 1) * count + partition;
            if (owned[at] == null) {
                owned[at] = new BitSet();
                byOwner.put(new Place(shard, partition), owned[at]);
            }
            owned[at].set(row);
        }
        return byOwner;
    }

    Probe probe(Identity identity, Place place) {
        String partition = partitions.ids().get(place.partition());
        return Probe.forViews(table, identity, settings, views)
                .orElseGet(() -> Probe.of(table.windowFor(settings), identity, partition, followsClock, piece.time()));
    }
}
