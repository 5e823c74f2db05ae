package io.shardgate.node.mutation;

import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.Mutation;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the open mutations of one store, on its leader. All their progress is in the log, so any replica can go on where
 * another stopped. The tables take turns, and at most one part is read at a time.
 */
public final class MutationRunner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MutationRunner.class);

    /** A new mutation wakes the job. It looks this often for those that a new leader inherits. */
    private static final Duration IDLE_PERIOD = Duration.ofSeconds(2);

    private static final Duration WAITING_PERIOD = Duration.ofMillis(500);
    private static final Duration MAX_BACKOFF = Duration.ofMinutes(1);

    /** A failure that can pass is reported only once it has happened this often in a row. */
    private static final int QUIET_ATTEMPTS = 3;

    private static final int MAX_REASON_LENGTH = 2000;

    private final TableStore store;
    private final MergeScheduler merges;
    private final FencedCommitter committer;
    private final BackgroundJob job;
    private Map<UUID, Attempts> attempts = new HashMap<>();
    private volatile boolean isClosing;

    /** The attempts at one mutation under one version of the schema. A later version may let it succeed. */
    private static final class Attempts {
        final MutationTask task;
        int failures;
        Deadline next = Deadline.after(Duration.ZERO);

        Attempts(MutationTask task) {
            this.task = task;
        }
    }

    public MutationRunner(MergeScheduler merges, Scheduler scheduler) {
        this.merges = merges;
        store = merges.store();
        committer = store.newCommitter("mutations");
        job = new BackgroundJob("Mutating the " + store.name() + " tables", scheduler, this::step);
    }

    public void start() {
        store.stateMachine().onMutation(job::wake);
        job.wake();
    }

    @Override
    public void close() {
        isClosing = true;
        job.close();
    }

    /** Gives each table's current mutation one turn, and returns the delay before the next. */
    Duration step() {
        List<UUID> tables = store.stateMachine()
                .read(state -> state.tableIds().stream()
                        .filter(table -> state.table(table).mutations().isOpen())
                        .sorted()
                        .toList());
        Map<UUID, Attempts> earlier = attempts;
        attempts = new HashMap<>();
        if (tables.isEmpty() || !store.peers().isLeader() || store.whyReadOnly().isPresent()) {
            return IDLE_PERIOD;
        }
        boolean hasProgressed = false;
        for (UUID table : tables) {
            Attempts current = attemptsAt(table, earlier.get(table)).orElse(null);
            if (current != null) {
                attempts.put(table, current);
                hasProgressed |= current.next.hasPassed() && takeTurn(current);
            }
        }
        return hasProgressed ? Duration.ZERO : WAITING_PERIOD;
    }

    /** Returns nothing for a table that is dropped or detached. Its mutations go on if it comes back. */
    private Optional<Attempts> attemptsAt(UUID id, @Nullable Attempts earlier) {
        Optional<Mutation> current =
                store.stateMachine().read(state -> state.table(id).mutations().current());
        Schema schema = store.cluster().schemaAtLeast(store.stateMachine().read(StoreState::schemaVersion));
        return current.flatMap(mutation -> schema.findLocal(id)
                .map(table -> earlier != null && earlier.task.isFor(mutation, schema)
                        ? earlier
                        : new Attempts(new MutationTask(merges, committer, schema, table, mutation, () -> isClosing))));
    }

    private boolean takeTurn(Attempts current) {
        try {
            boolean hasProgressed = current.task.advance();
            current.failures = 0;
            return hasProgressed;
        } catch (IOException | RuntimeException | OutOfMemoryError thrown) {
            if (!isClosing && current.task.isCurrent() && store.whyReadOnly().isEmpty()) {
                backOff(current, ShardgateException.of(thrown));
            }
            return false;
        }
    }

    private void backOff(Attempts current, ShardgateException failure) {
        current.failures++;
        current.next = Deadline.after(Collections.min(
                List.of(Duration.ofSeconds(1L << Math.min(current.failures - 1, 10)), MAX_BACKOFF)));
        // The reason can quote a row's values, which must not outlast their deletion in a log file.
        LOG.warn(
                "{} failed with {}, and will be tried again. system.mutations has the reason",
                current.task,
                failure.code());
        if (failure.code() == ErrorCode.LOGICAL_ERROR) {
            LOG.error("A mutation met a fault of Shardgate's own", failure);
        }
        if (!failure.isTransient() || current.failures >= QUIET_ATTEMPTS) {
            String reason = failure.describe();
            current.task.report(failure.code(), reason.substring(0, Math.min(reason.length(), MAX_REASON_LENGTH)));
        }
    }
}
