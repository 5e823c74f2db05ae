package io.shardgate.gateway.kafka;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.checkpoint.PartitionCheckpoint;
import io.shardgate.gateway.kafka.checkpoint.RangePlan;
import io.shardgate.gateway.kafka.checkpoint.SourceLineage;
import io.shardgate.gateway.kafka.client.FetchedRecord;
import io.shardgate.gateway.kafka.client.RejectedRecord;
import io.shardgate.gateway.kafka.delivery.PackedRange;
import io.shardgate.gateway.kafka.delivery.RangeDelivery;
import io.shardgate.gateway.kafka.delivery.RangeTransfer;
import io.shardgate.gateway.kafka.packing.PackedRecords;
import io.shardgate.gateway.kafka.packing.RecordPacker;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionCounter;
import io.shardgate.gateway.kafka.status.PartitionStats;
import io.shardgate.gateway.routing.ShardRouter;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.RecordInsert;
import io.shardgate.protocol.Batch;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.InsertColumnList;
import io.shardgate.schema.column.TableColumns;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to deliver one range of a partition. Its records are packed a portion at a time as they are fetched, so
 * that they need not stay in memory. Then the range is sealed, committed to Kafka, and sent, in as many rounds as its
 * {@link RangeTransfer} needs. Packing, sealing and sending block.
 */
final class RangeAttempt implements AutoCloseable {
    private final KafkaSource source;
    private final IngestionContext context;
    private final SourceLineage lineage;
    private final StaleSchemaGuard schemaGuard;
    private final PartitionCheckpoint start;
    /** The offsets that are already in the dead-letter topic, to which this adds. */
    private final Set<Long> deadLettered;

    private final PartitionStats stats;
    private final PieceSpool spool;
    private @Nullable Contents contents;
    private @Nullable RangeTransfer transfer;

    /** What has been packed so far. The range ends after the last packed record. */
    private record Contents(RangePlan range, RangeDelivery.Reading reading, PackedRecords packed) {}

    RangeAttempt(
            KafkaSource source,
            IngestionContext context,
            SourceLineage lineage,
            StaleSchemaGuard schemaGuard,
            PartitionCheckpoint start,
            Set<Long> deadLettered,
            PartitionStats stats) {
        this.source = source;
        this.context = context;
        this.lineage = lineage;
        this.schemaGuard = schemaGuard;
        this.start = start;
        this.deadLettered = deadLettered;
        this.stats = stats;
        spool = new PieceSpool(context.scratch());
    }

    /** Whether no shard can have heard of the range. */
    boolean isFirstTry() {
        return start.range() == null;
    }

    /** Whether all of the range's records have been packed. */
    boolean isComplete() {
        return transfer != null;
    }

    RangePlan range() {
        return requireNonNull(contents).range();
    }

    PackedRecords packed() {
        return requireNonNull(contents).packed();
    }

    /**
     * Whether more records may join. They may not once a batch is full, or once the schema or the weights have changed.
     */
    boolean takesMore() {
        return packed().heapBytes() < Batch.FULL_HEAP_BYTES && range().isCurrent(context.cluster());
    }

    /**
     * Packs the next records, and copies the unreadable ones to the dead-letter topic. If that copy fails, it may end
     * the range before the first unreadable record.
     *
     * @param end the offset up to which no record is missing from the list
     * @param isLast whether to end the range there
     */
    void add(List<FetchedRecord> records, long end, boolean isLast) {
        if (isLast) {
            lineage.checkTopic(start);
        }
        Contents before = contents;
        if (before != null && isFirstTry()) {
            checkKey(before.range());
        }
        RangePlan range = (before != null ? before.range() : planned(end)).endingAt(end);
        RangeDelivery.Reading reading =
                before != null ? before.reading() : context.delivery().readingOf(source, range);
        RecordPacker.Result result = pack(records, range, reading);
        // A range that is repeated across a rename or an ALTER is read for its former table on purpose.
        if (isFirstTry()
                || reading.schema().version() == context.cluster().schema().version()) {
            schemaGuard.check(reading.schema().table(source.table()), result);
        }
        List<RejectedRecord> newlyRejected = result.rejections().stream()
                .filter(rejection -> !deadLettered.contains(rejection.record().offset()))
                .toList();
        try {
            publish(newlyRejected);
        } catch (ShardgateException failure) {
            // The records before the first unreadable one need not wait for it.
            FetchedRecord firstRejected = newlyRejected.get(0).record();
            List<FetchedRecord> readable = records.subList(0, records.indexOf(firstRejected));
            if ((before == null && readable.isEmpty()) || !isFirstTry()) {
                throw failure;
            }
            add(readable, firstRejected.offset(), true);
            return;
        }
        contents = new Contents(
                range,
                reading,
                before == null ? result.packed() : before.packed().and(result.packed()));
        if (isLast) {
            transfer = context.delivery()
                    .begin(new PackedRange(source, start, range, packed(), this::publishRefused, stats::warn));
        }
    }

    /** Returns the plan that Kafka must have before the next {@link #send}. */
    RangePlan seal() {
        return range().withSeal(requireNonNull(transfer).seal(start.roomForSealOf(range())));
    }

    /** Sends what has been sealed. Returns nothing if the range needs another round. */
    Optional<RangeTransfer.Delivered> send() {
        lineage.beforeSending(start);
        Optional<RangeTransfer.Delivered> delivered = requireNonNull(transfer).send();
        delivered.ifPresent(all -> lineage.afterSending(start, range().end()));
        return delivered;
    }

    @Override
    public void close() {
        spool.close();
    }

    private void publish(List<RejectedRecord> rejections) {
        context.deadLetters().send(source, rejections, letter -> {
            deadLettered.add(letter.record().offset());
            stats.add(PartitionCounter.DEAD_LETTERS, 1);
            context.log().rejected(source.table(), letter);
        });
    }

    /** Dead-letters a record that a shard has refused. It is fetched again, because packed records are not kept. */
    private void publishRefused(ShardgateException reason, long offset) {
        if (!deadLettered.contains(offset)) {
            context.metadata()
                    .recordAt(lineage.partition(), offset)
                    .ifPresentOrElse(
                            record -> publish(List.of(new RejectedRecord(record, reason))),
                            () -> stats.warn("Kafka removed the record at offset " + offset
                                    + " before it could be dead-lettered: " + reason.message()));
        }
    }

    /**
     * Throws if the sharding key has changed. An announced range can only be repeated under its own key, so a range
     * with an old key must not be announced.
     */
    private void checkKey(RangePlan range) {
        if (!range.hasKeyOf(context.cluster().schema().table(source.table()))) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "The sharding key has changed, so the latest records are read again");
        }
    }

    private RangePlan planned(long end) {
        RangePlan repeated = start.range();
        return repeated != null ? repeated : RangePlan.planned(end, source.table(), context.cluster(), context.clock());
    }

    private RecordPacker.Result pack(List<FetchedRecord> records, RangePlan range, RangeDelivery.Reading reading) {
        Schema schema = reading.schema();
        Table table = schema.insertableTable(source.table());
        if (lineage.isForOtherTable(start, schema)) {
            throw ErrorCode.UNKNOWN_TABLE.exception(
                    "The table has been replaced, so the latest records are read again");
        }
        range.checkKeyOf(table);
        if (table instanceof DistributedTable distributed) {
            context.cluster().topology().checkReplication(distributed, schema);
            checkColumns(distributed, schema.storageOf(table.name()));
        }
        if (!source.format().namesColumns(source.settings())) {
            // Every record has these columns, so if one cannot be given, the table is at fault.
            table.columns()
                    .handover()
                    .checkGiven(InsertColumnList.resolve(reading.columns(), table.columns(), table.name()));
        }
        InsertRequest request = new InsertRequest(table.name(), reading.columns(), source.settings(), false);
        LongSummaryStatistics bytes =
                records.stream().mapToLong(FetchedRecord::valueBytes).summaryStatistics();
        try (RecordInsert insert = context.inserts()
                .fromRecords(request, source.format(), schema, reading.acceptedAt(), range.time(), bytes)) {
            ShardRouter router = ShardRouter.forRecords(
                    insert.insert(), range.routing(), context.cluster().topology());
            return RecordPacker.pack(
                    records, insert, reading.virtualColumns(), router, range.seedOr(start.source()), spool);
        }
    }

    private static void checkColumns(DistributedTable table, LocalTable storage) {
        table.checkColumnsAreIn(storage);
        for (TableColumns.ColumnDefault each : storage.columns().defaults()) {
            String name = each.name();
            if (each.usesRecord() && table.columns().inputPositionOf(name) < 0) {
                throw ErrorCode.NO_SUCH_COLUMN_IN_TABLE.exception("The default of " + storage.name() + "." + name
                        + " uses the Kafka record, which only a gateway sees. Add the column to " + table.name()
                        + " too");
            }
        }
    }
}
