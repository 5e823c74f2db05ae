package io.shardgate.node.ingest;

import static java.util.Objects.requireNonNull;

import io.shardgate.data.Block;
import io.shardgate.data.InputBlock;
import io.shardgate.dedup.BlockId;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.Defaults;
import io.shardgate.insert.Insert;
import io.shardgate.node.window.Probe;
import io.shardgate.rows.Collapse;
import io.shardgate.rows.Hash128;
import io.shardgate.rows.RowHashes;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.PartitionKey;
import io.shardgate.schema.Schema;
import io.shardgate.schema.WindowKind;
import io.shardgate.settings.Settings;
import io.shardgate.wire.Identity;
import io.shardgate.wire.Piece;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way into one table, with all worked out that does not depend on the state.
 *
 * @param piece with every column of the table
 * @param token names these rows, for the IDs and the random defaults of the views' targets
 * @param feeds what each view makes of all the rows; filled in by {@link Inflows}
 */
record Inflow(LocalTable table, Piece piece, Settings settings, List<Share> shares, Hash128 token, List<Feed> feeds) {
    /** What one view adds to an inflow. */
    sealed interface Feed {}

    record Fed(Inflow target) implements Feed {}

    /** It only counts if the rows get as far as the view. */
    record Failed(ShardgateException reason) implements Feed {}

    /**
     * Fills the defaults, and divides the rows into partitions with their block IDs. How those are computed is a stored
     * format: a change would let the retry of an insert from before an upgrade through.
     */
    static Inflow of(Schema schema, LocalTable table, Piece arrived, Settings settings) {
        Set<String> added = schema.addedColumnsOf(table);
        Defaults.Filled filled = Defaults.fill(table, arrived);
        Identity identity =
                arrived.identity().inEpoch(arrived.placement().epoch()).withClockColumns(filled.clockColumns());
        boolean followsClock = table.partitionKey().dependsOnAny(filled.clockColumns());
        PartitionKey.Partitions partitions = table.partitionKey().of(filled.block(), Insert.partitionLimit(settings));
        Map<String, Block> byPartition = new LinkedHashMap<>(2);
        identity.partitions()
                .forEach(
                        told -> byPartition.put(told, Block.empty(filled.block().fields())));
        partitions
                .groups()
                .split(
                        filled.block(),
                        (rows, group) -> byPartition.put(partitions.ids().get(group), rows));
        List<Share> shares = new ArrayList<>(byPartition.size());
        WindowKind window = table.windowFor(settings);
        byPartition.forEach((partition, rows) -> {
            Block sorted = sortedIfNeeded(table, rows, identity);
            Probe probe = switch (identity.kind()) {
                case NONE -> null;
                case CONTENT -> {
                    Block sent = requireNonNull(sorted)
                            .without(name ->
                                    added.contains(name) && arrived.rows().indexOf(name) < 0);
                    Hash128 hash =
                            RowHashes.of(InputBlock.complete(sent)).ordered().and(partition);
                    yield new Probe(window, new BlockId(partition, hash, identity.digest()), false, null, 0);
                }
                case DERIVED, GIVEN -> Probe.of(window, identity, partition, followsClock, arrived.time());
            };
            shares.add(new Share(partition, rows, sorted, probe));
        });
        Piece piece = arrived.withRows(filled.block()).withIdentity(identity);
        return new Inflow(table, piece, settings, shares, tokenOf(identity, shares), new ArrayList<>(0));
    }

    /** The same for some of the partitions, with the views yet to be run. */
    Inflow only(List<Share> some) {
        return new Inflow(
                table,
                piece.withRows(Block.concat(some.stream().map(Share::received).toList())),
                settings,
                some,
                token,
                new ArrayList<>(0));
    }

    private static @Nullable Block sortedIfNeeded(LocalTable table, Block rows, Identity identity) {
        if (identity.kind() != Identity.Kind.CONTENT && table.collapse() == Collapse.NONE) {
            // A key that cannot be computed must fail this piece now, not the part that it would share with others.
            table.sortKey().check(rows);
            return null;
        }
        Block inOrder = table.sortKey().sort(rows);
        return table.collapse()
                .prune(table.collapse().combine(inOrder, () -> table.sortKey().of(inOrder)));
    }

    private static Hash128 tokenOf(Identity identity, List<Share> shares) {
        if (identity.kind() != Identity.Kind.CONTENT) {
            return identity.token();
        }
        return shares.stream()
                .sorted(Comparator.comparing(Share::partition))
                .map(share -> requireNonNull(share.probe()).id().hash())
                .reduce(Hash128.ZERO, Hash128::and);
    }
}
