package io.shardgate.gateway.kafka;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.RecordInsert;
import io.shardgate.schema.Columns;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.wire.BatchRoom;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One try at one range. Records are packed a portion at a time as they are fetched, so that they need not be kept. Then
 * it is sealed, its range is committed to Kafka, and it is sent. Packing and sending block.
 */
final class Shipment implements AutoCloseable {
    private final KafkaSource source;
    private final Pipeline pipeline;
    private final Lineage lineage;
    private final Checkpoint start;
    private final PieceSpool spool;
    private @Nullable Contents contents;
    private boolean isSealed;

    /** @param range ends where the records that have been packed do */
    private record Contents(Range range, Schema schema, Packed packed) {}

    Shipment(KafkaSource source, Pipeline pipeline, Lineage lineage, Checkpoint start) {
        this.source = source;
        this.pipeline = pipeline;
        this.lineage = lineage;
        this.start = start;
        spool = new PieceSpool(pipeline.scratch());
    }

    /** Whether no shard can have heard of the range. */
    boolean isFirstTry() {
        return start.range() == null;
    }

    boolean isSealed() {
        return isSealed;
    }

    Range range() {
        return requireNonNull(contents).range();
    }

    Packed packed() {
        return requireNonNull(contents).packed();
    }

    /** Not once it is full. Nor after a change of the schema or the weights, which must hold for later records. */
    boolean takesMore() {
        return packed().heapBytes() < BatchRoom.FULL_HEAP_BYTES && range().isCurrent(pipeline.cluster());
    }

    /**
     * Packs the next records, and puts the unreadable ones in the dead-letter topic. If that fails, it may seal the range
     * before the first of them.
     *
     * @param end the offset up to which these are all the records
     * @param isLast whether to seal the range there
     * @param buried the offsets that are in the dead-letter topic already, to which this adds
     */
    void add(List<HeldRecord> records, long end, boolean isLast, Set<Long> buried, Tally tally) {
        if (isLast) {
            lineage.checkTopic(start);
        }
        Contents before = contents;
        if (before != null && isFirstTry()) {
            checkKey(before.range());
        }
        Range range = (before != null ? before.range() : planned(end)).endingAt(end);
        Schema schema = before != null ? before.schema() : pipeline.cluster().schemaAtLeast(range.schemaVersion());
        Packer.Result result = pack(records, range, schema);
        List<Rejection> unburied = result.rejections().stream()
                .filter(rejection -> !buried.contains(rejection.record().offset()))
                .toList();
        try {
            pipeline.deadLetters().send(source, unburied, letter -> {
                buried.add(letter.record().offset());
                tally.add(Count.DEAD_LETTERS, 1);
            });
        } catch (ShardgateException failure) {
            // The records before the first unreadable one need not wait for it.
            HeldRecord obstacle = unburied.get(0).record();
            List<HeldRecord> readable = records.subList(0, records.indexOf(obstacle));
            if ((before == null && readable.isEmpty()) || !isFirstTry()) {
                throw failure;
            }
            add(readable, obstacle.offset(), true, buried, tally);
            return;
        }
        contents = new Contents(
                range,
                schema,
                before == null ? result.packed() : before.packed().and(result.packed()));
        isSealed = isLast;
    }

    /** Returns how many of the rows the shards had before. */
    long send() {
        lineage.beforeSending(start);
        return pipeline.relay().deliver(start.source(), packed().insert(), packed().loads());
    }

    @Override
    public void close() {
        spool.close();
    }

    /** Once it has been announced, a range holds its partition to its key. So one that is out of date never is. */
    private void checkKey(Range range) {
        if (!range.hasKeyOf(pipeline.cluster().schema().table(source.table()))) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "The sharding key has changed, so the latest records are read again");
        }
    }

    private Range planned(long end) {
        Range repeated = start.range();
        return repeated != null ? repeated : Range.planned(end, source.table(), pipeline.cluster(), pipeline.clock());
    }

    private Packer.Result pack(List<HeldRecord> records, Range range, Schema schema) {
        Table table = schema.table(source.table());
        range.checkKeyOf(table);
        if (table instanceof DistributedTable distributed) {
            pipeline.cluster().topology().checkReplication(distributed, schema);
            checkColumns(distributed, schema.storageOf(table.name()));
        }
        InsertRequest request = new InsertRequest(table.name(), range.columnsOf(table), source.settings(), false);
        LongSummaryStatistics bytes =
                records.stream().mapToLong(HeldRecord::valueBytes).summaryStatistics();
        try (RecordInsert insert =
                pipeline.inserts().fromRecords(request, source.format(), schema, range.time(), bytes)) {
            return Packer.pack(records, insert, range.routing(), start.source(), spool);
        }
    }

    private static void checkColumns(DistributedTable table, LocalTable storage) {
        storage.columns().checkHasAll(table.columns().fields(), storage.name());
        for (Columns.Default each : storage.columns().defaults()) {
            String name = storage.columns().fields().get(each.position()).name();
            if (each.usesRecord() && table.columns().positionOf(name) < 0) {
                throw ErrorCode.NO_SUCH_COLUMN_IN_TABLE.exception("The default of " + storage.name() + "." + name
                        + " uses the Kafka record, which only a gateway sees. Add the column to " + table.name()
                        + " too");
            }
        }
    }
}
