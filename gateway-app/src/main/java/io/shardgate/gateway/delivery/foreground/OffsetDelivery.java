package io.shardgate.gateway.delivery.foreground;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.batching.BatchBuilder;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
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
 * Hands over rows that carry their source's offsets. The source keeps the rows and tries again, so nothing is kept
 * here. A shard's mark moves past the last offset of each block, and the shard drops the rows that it covers already.
 */
public final class OffsetDelivery {
    private final ReplicaFailover failover;
    private final ClusterView cluster;
    private final MemoryBudget memory;
    private final Executor executor;

    /** @param lastOffset that of the piece's block */
    public record OffsetPiece(long lastOffset, PieceSpool.SpooledPiece piece) {}

    private record Result(long knownRows, @Nullable ShardgateException failure) {}

    public OffsetDelivery(ReplicaFailover failover, ClusterView cluster, MemoryBudget memory, Executor executor) {
        this.failover = failover;
        this.cluster = cluster;
        this.memory = memory;
        this.executor = executor;
    }

    /**
     * Returns once every shard holds its pieces, and throws if one may not. The source must not go on to later offsets
     * until then: they would move the marks past these.
     *
     * @param loads in the order of their offsets
     * @return how many of the rows the shards had before
     */
    public long deliver(UUID source, Insert insert, List<OffsetPiece> loads) {
        List<CompletableFuture<Result>> sends =
                loads.stream()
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

    /** One shard's loads, a batch at a time, up to the first failure. */
    private Result sendAll(UUID source, Insert insert, List<OffsetPiece> loads) {
        int shard = loads.get(0).piece().shard();
        long known = 0;
        try {
            for (Iterator<OffsetPiece> unsent = loads.iterator(); unsent.hasNext(); ) {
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

    /** Sends a batch to each destination in its shard, and returns the most rows that one had before. */
    private long send(Insert insert, int shard, Batch batch) {
        List<List<PieceOutcome>> copies = Destination.allFor(insert, shard, cluster.topology()).stream()
                .map(destination -> failover.send(destination, batch))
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
