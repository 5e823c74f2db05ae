package io.shardgate.node.ingest;

import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.schema.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Holds the pieces that wait for one store, from all senders, and runs one {@link GroupCommit} at a time for them. The
 * pieces that arrive during a commit share the next one, so commits grow with the load.
 */
final class GroupCommitQueue implements AutoCloseable {
    /** Asynchronous inserts stop lingering once this much is waiting, as they do in ClickHouse. */
    private static final long MAX_LINGER_BYTES = 10 << 20;

    private final Function<List<PendingPiece>, GroupCommit> commits;
    private final BackgroundJob job;
    private final List<PendingPiece> waiting = new ArrayList<>();
    private long waitingBytes;
    private Deadline lingerDeadline = Deadline.NEVER;
    private boolean isClosed;

    GroupCommitQueue(TableStore store, Function<Schema, TableWritePreparer> preparerForSchema, Scheduler scheduler) {
        FencedCommitter committer = store.newCommitter("inserts");
        commits = pieces -> new GroupCommit(store, committer, preparerForSchema, pieces);
        job = new BackgroundJob("Committing to the " + store.name() + " tables", scheduler, this::step);
    }

    /**
     * Queues the pieces for a commit.
     *
     * @param linger how long they may wait for other pieces to share their parts
     */
    synchronized void submit(List<PendingPiece> pieces, Duration linger) {
        if (isClosed || pieces.isEmpty()) {
            defer(pieces);
            return;
        }
        waiting.addAll(pieces);
        waitingBytes += pieces.stream().mapToLong(pending -> pending.bytes).sum();
        if (linger.compareTo(lingerDeadline.remaining()) < 0) {
            lingerDeadline = Deadline.after(linger);
        }
        job.wake();
    }

    @Override
    public void close() {
        synchronized (this) {
            isClosed = true;
        }
        job.close();
        defer(drain());
    }

    private Duration step() {
        synchronized (this) {
            if (waiting.isEmpty()) {
                return BackgroundJob.UNTIL_WOKEN;
            }
            if (!lingerDeadline.hasPassed() && waitingBytes < MAX_LINGER_BYTES) {
                return lingerDeadline.remaining();
            }
        }
        List<PendingPiece> undecided = drain();
        try {
            while (!undecided.isEmpty()) {
                Map<PendingPiece, PieceOutcome> outcomes =
                        commits.apply(undecided).run();
                outcomes.forEach(PendingPiece::complete);
                undecided = undecided.subList(outcomes.size(), undecided.size());
            }
        } finally {
            // Pieces remain here only after an Error such as a full heap. It may have come before or after the append,
            // so their outcome is unknown.
            undecided.forEach(pending -> pending.complete(new PieceOutcome.Unknown(
                    ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception("The commit broke off; the node's log says why"))));
        }
        return Duration.ZERO;
    }

    private synchronized List<PendingPiece> drain() {
        List<PendingPiece> taken = List.copyOf(waiting);
        waiting.clear();
        waitingBytes = 0;
        lingerDeadline = Deadline.NEVER;
        return taken;
    }

    private static void defer(List<PendingPiece> pieces) {
        pieces.forEach(pending -> pending.complete(
                new PieceOutcome.Deferred(ErrorCode.NETWORK_ERROR.exception("The node is shutting down"))));
    }
}
