package io.shardgate.gateway.kafka.delivery;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.batching.BatchBuilder;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.gateway.kafka.checkpoint.RangePlan;
import io.shardgate.gateway.kafka.packing.OffsetPiece;
import io.shardgate.gateway.kafka.packing.PackedRecords;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.insert.Insert;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.alter.FormerTables;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers ranges to Shardgate's own nodes, in rows that carry the offsets of their records. A shard moves its mark to
 * the last offset of each block, and drops the rows that the mark already covers. So a range needs no seal beyond its
 * plan, and may be grouped in other blocks when it comes again.
 */
public final class OffsetDelivery implements RangeDelivery {
    private final ShardWriter writer;
    private final ClusterView cluster;
    private final MemoryBudget memory;
    private final Executor executor;

    private record Result(long knownRows, @Nullable ShardgateException failure) {}

    public OffsetDelivery(ShardWriter writer, ClusterView cluster, MemoryBudget memory, Executor executor) {
        this.writer = writer;
        this.cluster = cluster;
        this.memory = memory;
        this.executor = executor;
    }

    @Override
    public Reading readingOf(KafkaSource source, RangePlan plan) {
        Schema schema = schemaFor(source, plan);
        Table table = schema.table(source.table());
        // A column that was added since could make a record unreadable that some shard has stored.
        Set<String> later = table.definition().history().columnsAddedAfter(plan.schemaVersion());
        List<String> columns = source.columnsOf(table).stream()
                .filter(name -> !later.contains(name))
                .toList();
        return new Reading(schema, plan.schemaVersion(), columns, List.of());
    }

    @Override
    public RangeTransfer begin(PackedRange range) {
        PackedRecords packed = range.records();
        return () -> Optional.of(
                new RangeTransfer.Delivered(deliver(range.start().source(), packed.insert(), packed.pieces()), 0));
    }

    /**
     * A range that was planned before a rename or a change of columns may be on some shards already. The others must get
     * the same rows of it, in the same table and columns, unless the table has been dropped.
     */
    private Schema schemaFor(KafkaSource source, RangePlan plan) {
        Schema present = cluster.schemaAtLeast(plan.schemaVersion());
        TableName table = source.table();
        if (Stream.of(table, present.localNameOf(table))
                .allMatch(name -> present.history().namesOf(name).since() <= plan.schemaVersion()
                        && !isRevisedSince(plan, present.tables().get(name)))) {
            return present;
        }
        Schema former = new FormerNames(present).namedAt(plan.schemaVersion());
        if (former.findLocal(former.localNameOf(table)).isEmpty()) {
            return present;
        }
        Map<TableName, Table> tables = new HashMap<>(former.tables());
        for (TableName name : List.of(table, former.localNameOf(table))) {
            tables.put(name, FormerTables.at(plan.schemaVersion(), former.table(name)));
        }
        return former.withTables(tables);
    }

    private static boolean isRevisedSince(RangePlan plan, @Nullable Table table) {
        return table != null && table.columns().history().revisedAt() > plan.schemaVersion();
    }

    /**
     * Returns once every shard holds its pieces, and throws if one may not. Until then the caller must not send later
     * offsets, because they would move the marks past these.
     *
     * @param pieces the pieces in the order of their offsets
     * @return how many of the rows the shards already had
     */
    private long deliver(UUID source, Insert insert, List<OffsetPiece> pieces) {
        List<CompletableFuture<Result>> sends =
                pieces.stream()
                        .collect(groupingBy(each -> each.piece().shard(), TreeMap::new, toList()))
                        .values()
                        .stream()
                        .map(own -> CompletableFuture.supplyAsync(() -> sendAll(source, insert, own), executor))
                        .toList();
        List<Result> results = sends.stream().map(CompletableFuture::join).toList();
        for (Result result : results) {
            if (result.failure() != null) {
                throw result.failure();
            }
        }
        return results.stream().mapToLong(Result::knownRows).sum();
    }

    /** Sends one shard's pieces a batch at a time, and stops at the first failure. */
    private Result sendAll(UUID source, Insert insert, List<OffsetPiece> pieces) {
        int shard = pieces.get(0).piece().shard();
        long known = 0;
        try {
            for (Iterator<OffsetPiece> unsent = pieces.iterator(); unsent.hasNext(); ) {
                try (BatchBuilder batch = BatchBuilder.forSpooled(memory)) {
                    while (unsent.hasNext() && !batch.isFull()) {
                        OffsetPiece next = unsent.next();
                        batch.addSpooled(next.lastOffset(), next.piece());
                    }
                    known += send(
                            insert,
                            shard,
                            batch.buildGapless(source, cluster.schema().version()));
                }
            }
            return new Result(known, null);
        } catch (IOException | RuntimeException thrown) {
            ShardgateException failure = ShardgateException.of(thrown);
            return new Result(known, failure.withMessage("Shard " + shard + ": " + failure.message()));
        }
    }

    /** Sends a batch to each destination of its shard, and returns the most rows that any of them already had. */
    private long send(Insert insert, int shard, Batch batch) {
        List<List<PieceOutcome>> copies = Destination.allFor(insert, shard, cluster.topology()).stream()
                .map(destination -> writer.send(destination, batch))
                .toList();
        return copies.stream().mapToLong(copy -> rowsKnown(batch, copy)).max().orElse(0);
    }

    private static long rowsKnown(Batch batch, List<PieceOutcome> outcomes) {
        long known = 0;
        for (int i = 0; i < outcomes.size(); i++) {
            if (outcomes.get(i) instanceof PieceOutcome.Failure failure) {
                throw failure.reason();
            }
            known += outcomes.get(i) instanceof PieceOutcome.Applied applied
                    ? applied.duplicateRows()
                    : batch.items().get(i).piece().rows();
        }
        return known;
    }
}
