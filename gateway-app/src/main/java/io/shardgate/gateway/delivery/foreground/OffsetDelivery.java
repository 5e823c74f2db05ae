package io.shardgate.gateway.delivery.foreground;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.batching.BatchBuilder;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.insert.Insert;
import io.shardgate.insert.PieceSpool;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Delivers rows that carry the offsets of their Kafka records. Kafka keeps the records and the reader retries, so the
 * gateway queues nothing. A shard moves its mark to the last offset of each block, and drops the rows that the mark
 * already covers.
 */
public final class OffsetDelivery {
    private final ShardWriter writer;
    private final ClusterView cluster;
    private final MemoryBudget memory;
    private final Executor executor;

    /** A piece with the last offset of its block, which serves as its number in a batch. */
    public record OffsetPiece(long lastOffset, PieceSpool.SpooledPiece piece) {}

    private record Result(long knownRows, @Nullable ShardgateException failure) {}

    public OffsetDelivery(ShardWriter writer, ClusterView cluster, MemoryBudget memory, Executor executor) {
        this.writer = writer;
        this.cluster = cluster;
        this.memory = memory;
        this.executor = executor;
    }

    /**
     * Returns once every shard holds its pieces, and throws if one may not. Until then the caller must not send later
     * offsets, because they would move the marks past these.
     *
     * @param pieces the pieces in the order of their offsets
     * @return how many of the rows the shards already had
     */
    public long deliver(UUID source, Insert insert, List<OffsetPiece> pieces) {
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
                            batch.buildGapless(source, insert.schema().version()));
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
