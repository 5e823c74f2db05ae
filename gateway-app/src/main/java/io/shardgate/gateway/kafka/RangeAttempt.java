package io.shardgate.gateway.kafka;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.checkpoint.PartitionCheckpoint;
import io.shardgate.gateway.kafka.checkpoint.RangePlan;
import io.shardgate.gateway.kafka.checkpoint.SourceLineage;
import io.shardgate.gateway.kafka.client.FetchedRecord;
import io.shardgate.gateway.kafka.client.RejectedRecord;
import io.shardgate.gateway.kafka.packing.PackedRecords;
import io.shardgate.gateway.kafka.packing.RecordPacker;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionCounter;
import io.shardgate.gateway.kafka.status.PartitionStats;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.RecordInsert;
import io.shardgate.protocol.Batch;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.TableColumns;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to deliver one range of a partition. Its records are packed a portion at a time as they are fetched, so
 * that they need not stay in memory. Then the range is sealed, committed to Kafka, and sent. Packing and sending block.
 */
final class RangeAttempt implements AutoCloseable {
    private final KafkaSource source;
    private final IngestionContext context;
    private final SourceLineage lineage;
    private final PartitionCheckpoint start;
    private final PieceSpool spool;
    private @Nullable Contents contents;
    private boolean isSealed;

    /** What has been packed so far. The range ends after the last packed record. */
    private record Contents(RangePlan range, Schema schema, PackedRecords packed) {}

    RangeAttempt(KafkaSource source, IngestionContext context, SourceLineage lineage, PartitionCheckpoint start) {
        this.source = source;
        this.context = context;
        this.lineage = lineage;
        this.start = start;
        spool = new PieceSpool(context.scratch());
    }

    /** Whether no shard can have heard of the range. */
    boolean isFirstTry() {
        return start.range() == null;
    }

    boolean isSealed() {
        return isSealed;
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
     * Packs the next records, and copies the unreadable ones to the dead-letter topic. If that copy fails, it may seal
     * the range before the first unreadable record.
     *
     * @param end the offset up to which no record is missing from the list
     * @param isLast whether to seal the range there
     * @param deadLettered the offsets that are already in the dead-letter topic, to which this adds
     */
    void add(List<FetchedRecord> records, long end, boolean isLast, Set<Long> deadLettered, PartitionStats stats) {
        if (isLast) {
            lineage.checkTopic(start);
        }
        Contents before = contents;
        if (before != null && isFirstTry()) {
            checkKey(before.range());
        }
        RangePlan range = (before != null ? before.range() : planned(end)).endingAt(end);
        Schema schema = before != null ? before.schema() : context.cluster().schemaAtLeast(range.schemaVersion());
        RecordPacker.Result result = pack(records, range, schema);
        List<RejectedRecord> newlyRejected = result.rejections().stream()
                .filter(rejection -> !deadLettered.contains(rejection.record().offset()))
                .toList();
        try {
            context.deadLetters().send(source, newlyRejected, letter -> {
                deadLettered.add(letter.record().offset());
                stats.add(PartitionCounter.DEAD_LETTERS, 1);
            });
        } catch (ShardgateException failure) {
            // The records before the first unreadable one need not wait for it.
            FetchedRecord firstRejected = newlyRejected.get(0).record();
            List<FetchedRecord> readable = records.subList(0, records.indexOf(firstRejected));
            if ((before == null && readable.isEmpty()) || !isFirstTry()) {
                throw failure;
            }
            add(readable, firstRejected.offset(), true, deadLettered, stats);
            return;
        }
        contents = new Contents(
                range,
                schema,
                before == null ? result.packed() : before.packed().and(result.packed()));
        isSealed = isLast;
    }

    /** Sends the range, and returns how many of its rows the shards already had. */
    long send() {
        lineage.beforeSending(start);
        return context.delivery().deliver(start.source(), packed().insert(), packed().pieces());
    }

    @Override
    public void close() {
        spool.close();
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

    private RecordPacker.Result pack(List<FetchedRecord> records, RangePlan range, Schema schema) {
        Table table = schema.table(source.table());
        range.checkKeyOf(table);
        if (table instanceof DistributedTable distributed) {
            context.cluster().topology().checkReplication(distributed, schema);
            checkColumns(distributed, schema.storageOf(table.name()));
        }
        List<String> columns = range.columnsOf(table, source.format().namesColumns(source.settings()));
        InsertRequest request = new InsertRequest(table.name(), columns, source.settings(), false);
        LongSummaryStatistics bytes =
                records.stream().mapToLong(FetchedRecord::valueBytes).summaryStatistics();
        try (RecordInsert insert = context.inserts()
                .fromRecords(request, source.format(), schema, range.schemaVersion(), range.time(), bytes)) {
            return RecordPacker.pack(records, insert, range.routing(), start.source(), spool);
        }
    }

    private static void checkColumns(DistributedTable table, LocalTable storage) {
        storage.columns().checkHasAll(table.columns().fields(), storage.name());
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
