package io.shardgate.node.ingest;

import static java.util.Objects.requireNonNull;

import io.shardgate.block.Block;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.Insert;
import io.shardgate.insert.PieceDefaults;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.BinaryStringGuard;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.engine.PartitionKey;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a piece writes to one table, with everything computed that does not depend on the log's state:
 * defaults, partitions, block IDs and the results of views. A commit that has to plan again therefore repeats none of
 * that work.
 *
 * @param piece the piece with its defaults filled in, so that it has every column of the table
 * @param token identifies these rows, and seeds the block IDs and random defaults of the views' targets
 * @param viewResults one result for each view on the table, which {@link TableWritePreparer#runViews} fills in
 */
record TableWrite(
        LocalTable table,
        Piece piece,
        Settings settings,
        List<PartitionRows> partitions,
        Hash128 token,
        List<Result> viewResults) {
    /** The result of preparing a write, to a piece's own table or to a view's target. */
    sealed interface Result {
        default TableWrite orThrow() {
            if (this instanceof Failed failed) {
                throw failed.reason();
            }
            return ((Succeeded) this).write();
        }
    }

    record Succeeded(TableWrite write) implements Result {}

    /** The error is thrown only if the rows survive deduplication and reach this write. */
    record Failed(ShardgateException reason) implements Result {}

    /**
     * Fills in the defaults, splits the rows by partition and computes each partition's block ID. The computation of
     * the IDs is a stored format: if it changed, the retry of an insert from before an upgrade would be stored again.
     */
    static TableWrite of(Schema schema, LocalTable table, Piece received, Settings settings) {
        Piece arrived = received.mappedTo(table);
        DefaultValueFiller.Filled filled = PieceDefaults.fill(table, arrived);
        BinaryStringGuard.check(schema, table.name(), filled.block());
        BlockIdentity identity =
                arrived.identity().inEpoch(arrived.placement().epochOfIds()).withClockColumns(filled.clockColumns());
        boolean followsClock = table.partitionKey().dependsOnAny(filled.clockColumns());
        PartitionKey.Partitions partitions =
                table.partitionKey().split(filled.block(), Insert.partitionLimit(settings));
        Map<String, Block> byPartition = new LinkedHashMap<>(2);
        identity.partitions()
                .forEach(announced ->
                        byPartition.put(announced, Block.empty(filled.block().fields())));
        partitions
                .groups()
                .split(
                        filled.block(),
                        (rows, group) -> byPartition.put(partitions.ids().get(group), rows));
        List<PartitionRows> partitionRows = new ArrayList<>(byPartition.size());
        DedupWindowKind window = table.windowFor(settings);
        CollapseRule collapse = settings.get(InsertSettings.OPTIMIZE_ON_INSERT) ? table.collapse() : CollapseRule.NONE;
        ContentIds contentIds = new ContentIds(schema, table, arrived);
        byPartition.forEach((partition, rows) -> {
            Block sorted = sortedIfNeeded(table, collapse, rows, identity);
            Block stored = sorted == null ? null : collapse.collapse(sorted, table.sortKey()::keysOf);
            DedupLookup lookup = switch (identity.kind()) {
                case NONE -> null;
                case CONTENT -> contentIds.lookup(window, partition, requireNonNull(sorted), requireNonNull(stored));
                case DERIVED, GIVEN -> DedupLookup.of(window, identity, partition, followsClock, arrived.time());
            };
            partitionRows.add(new PartitionRows(partition, rows, stored, lookup));
        });
        Piece piece = arrived.withRows(filled.block()).withIdentity(withFormat1Token(identity, partitionRows));
        return new TableWrite(
                table, piece, settings, partitionRows, tokenOf(identity, partitionRows), new ArrayList<>(0));
    }

    /** Returns this write with only some of its partitions. Its views have not been run. */
    TableWrite withOnly(List<PartitionRows> kept) {
        return new TableWrite(
                table,
                piece.withRows(
                        Block.concat(kept.stream().map(PartitionRows::received).toList())),
                settings,
                kept,
                token,
                new ArrayList<>(0));
    }

    private static @Nullable Block sortedIfNeeded(
            LocalTable table, CollapseRule collapse, Block rows, BlockIdentity identity) {
        if (identity.kind() != BlockIdentity.Kind.CONTENT && collapse == CollapseRule.NONE) {
            // The rows are sorted later, with those of other pieces. A sorting key that cannot be computed must fail
            // this piece now, and not the part that the pieces share.
            table.sortKey().check(rows);
            return null;
        }
        return table.sortKey().sort(rows);
    }

    private static Hash128 tokenOf(BlockIdentity identity, List<PartitionRows> partitionRows) {
        if (identity.kind() != BlockIdentity.Kind.CONTENT) {
            return identity.token();
        }
        return combined(partitionRows, lookup -> lookup.id().hash());
    }

    /** The IDs of the views' targets derive from the token, so they need that of format 1 as well. */
    private static BlockIdentity withFormat1Token(BlockIdentity identity, List<PartitionRows> partitionRows) {
        boolean hasFormerIds = identity.kind() == BlockIdentity.Kind.CONTENT
                && partitionRows.stream()
                        .anyMatch(rows -> requireNonNull(rows.lookup()).format1Hash() != null);
        return hasFormerIds
                ? identity.withFormat1Token(combined(partitionRows, lookup -> requireNonNull(lookup.format1Hash())))
                : identity;
    }

    private static Hash128 combined(List<PartitionRows> partitionRows, Function<DedupLookup, Hash128> hashOf) {
        return partitionRows.stream()
                .sorted(Comparator.comparing(PartitionRows::partition))
                .map(rows -> hashOf.apply(requireNonNull(rows.lookup())))
                .reduce(Hash128.ZERO, Hash128::combine);
    }
}
