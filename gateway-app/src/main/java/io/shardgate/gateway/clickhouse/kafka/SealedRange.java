package io.shardgate.gateway.clickhouse.kafka;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.kafka.delivery.Decisions;
import io.shardgate.gateway.kafka.delivery.PackedRange;
import io.shardgate.insert.Insert;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One reading of a range, with all that the transfers to its destinations share. */
final class SealedRange {
    private final PackedRange packed;
    private final ClickHouseCatalog catalog;
    private final SenderPool senders;
    private final Decisions decisions;
    private final RangeRows rows;
    private final RangeSeal present;
    private final @Nullable RangeSeal inherited;
    private long omittedRows;

    SealedRange(
            PackedRange packed,
            ClickHouseCatalog catalog,
            SenderPool senders,
            Decisions decisions,
            MemoryBudget memory) {
        this.packed = packed;
        this.catalog = catalog;
        this.senders = senders;
        this.decisions = decisions;
        rows = new RangeRows(packed.records().pieces(), memory);
        String text = packed.plan().seal();
        inherited = text == null ? null : RangeSeal.parse(text);
        long definitions = definitions();
        present = new RangeSeal(
                inherited == null || inherited.definitions() == definitions ? definitions : RangeSeal.MIXED,
                rows.placement(),
                inherited != null ? inherited.columns() : SealedColumns.of(insert().table()),
                rows.shards().stream()
                        .flatMap(shard -> destinationsOf(shard).stream())
                        .map(destination -> RangeSeal.Cursor.startOf(destination, start()))
                        .toList());
    }

    /**
     * Identifies the range in tokens. The plan's time tells it from an earlier range of the same offsets, as after Kafka
     * has truncated its log. This is a stored format.
     */
    Hash128 id() {
        return Hash128.of(packed.start().source().toString())
                .combine(packed.plan().clockMicros());
    }

    long start() {
        return packed.start().offset();
    }

    long end() {
        return packed.plan().end();
    }

    TableName table() {
        return insert().localTable().name();
    }

    RangeRows rows() {
        return rows;
    }

    long digestOf(RangeRows.Slice slice, ServerCatalog server) {
        ServerTable stored = server.table(table())
                .orElseThrow(() -> ErrorCode.UNKNOWN_TABLE.exception("Table " + table() + " does not exist"));
        return new RowsDigest(insert().table().columns(), present.columns()).of(slice.pieces(), stored);
    }

    Decisions decisions() {
        return decisions;
    }

    /** The seal of this reading, with every destination at the start. */
    RangeSeal present() {
        return present;
    }

    /** The seal that Kafka had, if an earlier attempt may have sent something. */
    Optional<RangeSeal> inherited() {
        return Optional.ofNullable(inherited);
    }

    /** Whether each record is sure to have given the same rows as when the range was sealed. */
    boolean isReadAlike() {
        return present.definitions() != RangeSeal.MIXED;
    }

    List<Destination> destinationsOf(int shard) {
        return catalog.topology().replicasOf(shard).isEmpty() && inherited != null
                ? List.of()
                : Destination.allFor(insert(), shard, catalog.topology());
    }

    /** Returns the catalog of the named replica, or else of another at the destination. */
    ServerCatalog serverOf(Destination destination, String replica) {
        return catalog.preferredReplicas(destination.shard()).stream()
                .filter(destination::includes)
                .sorted(Comparator.comparing(each -> !each.name().equals(replica)))
                .flatMap(each -> catalog.serverOf(each).stream())
                .findFirst()
                .orElseThrow(() -> ErrorCode.NETWORK_ERROR.exception("None of its servers has been reached yet"));
    }

    InsertSender senderTo(Destination destination) {
        return senders.take(packed.start().source(), destination, table());
    }

    void release(Destination destination, InsertSender sender) {
        senders.giveBack(packed.start().source(), destination, table(), sender);
    }

    void deadLetter(long offset, ShardgateException reason) {
        packed.deadLetters().accept(reason, offset);
    }

    void warn(Decisions.Decision decision, String where, long from, long to) {
        packed.warnings()
                .accept("An operator has decided on offsets " + from + " to " + (to - 1) + " at " + where
                        + (decision == Decisions.Decision.SKIP
                                ? ". They were skipped, so their rows may be missing"
                                : ". They were sent again, so their rows may be stored twice"));
    }

    void noteOmitted(int shard, long from, long to) {
        omittedRows += rows.countBetween(shard, from, to);
    }

    long omittedRows() {
        return Math.min(omittedRows, packed.records().rows());
    }

    private Insert insert() {
        return packed.records().insert();
    }

    private long definitions() {
        return Hash128.of(insert().table().definition().createStatement())
                .combine(insert().localTable().definition().createStatement())
                .combine(packed.source().format().formatName())
                .combine(packed.source().settings().explicitValues().toString())
                .low();
    }
}
