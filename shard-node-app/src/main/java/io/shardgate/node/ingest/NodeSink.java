package io.shardgate.node.ingest;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.Insert;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.Outcomes;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.schema.DistributedTable;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.wire.Outcome;
import io.shardgate.wire.Piece;
import io.shardgate.work.MemoryBudget;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Inserts that producers send straight to this node. */
public final class NodeSink implements InsertSink {
    /** Longer would outlast most clients' patience. */
    private static final long MOST_LINGER_MILLIS = 10_000;

    private final Ingest ingest;
    private final MemoryBudget memory;
    private final Path scratch;
    private final int shard;

    public NodeSink(Ingest ingest, MemoryBudget memory, Path scratch, int shard) {
        this.ingest = ingest;
        this.memory = memory;
        this.scratch = scratch;
        this.shard = shard;
    }

    @Override
    public Receipt write(Insert insert) {
        if (insert.table() instanceof DistributedTable table) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "Table " + table.name() + " is Distributed, and this is a shard node. Send the insert to a gateway,"
                            + " or insert into " + table.localTable() + " to store the rows on this shard");
        }
        try (PieceSpool spool = new PieceSpool(scratch)) {
            insert.readInto(spool, (block, pieces) -> pieces.accept(block.asDirect(insert), shard));
            List<PieceSpool.Entry> entries = spool.entries();
            // Blocks commit one by one, so a later one that a view would refuse must be found before the first.
            for (PieceSpool.Entry later : entries.subList(Math.min(1, entries.size()), entries.size())) {
                withPiece(later, piece -> {
                    ingest.check(piece);
                    return piece;
                });
            }
            Outcomes outcomes = new Outcomes();
            outcomes.addCopy(shard, entries, commit(entries, lingerOf(insert.settings(), entries)));
            return outcomes.receiptFor(insert);
        }
    }

    private List<Outcome> commit(List<PieceSpool.Entry> entries, Duration linger) {
        List<Outcome> outcomes = new ArrayList<>();
        Outcome.Failure stop = null;
        for (PieceSpool.Entry entry : entries) {
            Outcome outcome = stop == null
                    ? withPiece(entry, piece -> ingest.take(piece, linger))
                    : Outcome.stoppedBy(stop.reason());
            if (stop == null && outcome instanceof Outcome.Failure failure) {
                stop = failure;
            }
            outcomes.add(outcome);
        }
        return outcomes;
    }

    private <T> T withPiece(PieceSpool.Entry entry, Function<Piece, T> use) {
        try (MemoryBudget.Reservation ignored = memory.reserve((long) Ingest.COPIES * entry.heapBytes())) {
            return use.apply(entry.load().unpack());
        } catch (IOException unreadable) {
            throw ShardgateException.of(unreadable);
        }
    }

    private static Duration lingerOf(Settings settings, List<PieceSpool.Entry> entries) {
        return settings.get(InsertSettings.ASYNC) && entries.size() == 1
                ? Duration.ofMillis(Math.min(MOST_LINGER_MILLIS, settings.get(InsertSettings.ASYNC_TIMEOUT)))
                : Duration.ZERO;
    }
}
