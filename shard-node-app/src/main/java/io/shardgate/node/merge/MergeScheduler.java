package io.shardgate.node.merge;

import static java.util.stream.Collectors.toSet;

import io.shardgate.collapse.CollapseRule;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.AdaptivePollInterval;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.MutationWait;
import io.shardgate.node.store.Population;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Schedules the merges of one store. The leader runs a separate job for each of three size classes, so that the parts
 * of fresh inserts never pile up behind a long merge, and one for TTL. {@code OPTIMIZE} runs on whichever replica is
 * asked.
 */
public final class MergeScheduler implements AutoCloseable {
    private static final long TINY_BYTES = 2 << 20;
    private static final long SMALL_BYTES = 16 << 20;

    private final TableStore store;
    private final MergeControl control;
    private final Optimizer optimizer;
    private final List<BackgroundJob> jobs;

    /** Adjacent parts, any of which may be merged together. */
    private record MergeableRun(LocalTable table, List<Part> parts, int partsInPartition) {}

    /** @param heapBytes the size of the process's heap, which decides how wide a merge can be */
    public MergeScheduler(TableStore store, long heapBytes, Scheduler scheduler) {
        this.store = store;
        control = new MergeControl(store, heapBytes);
        optimizer = new Optimizer(store, control, "optimize");
        jobs = List.of(
                newMergeJob("tiny", 0, TINY_BYTES, Duration.ofMillis(500), scheduler),
                newMergeJob("small", TINY_BYTES, SMALL_BYTES, Duration.ofSeconds(1), scheduler),
                newMergeJob("large", SMALL_BYTES, MergePolicy.MAX_PART_BYTES, Duration.ofSeconds(2), scheduler),
                new BackgroundJob("Applying TTL", scheduler, new TtlEnforcer(store, control)::step));
    }

    public TableStore store() {
        return store;
    }

    public long finished() {
        return control.finished.sum();
    }

    public long failed() {
        return control.failed.sum();
    }

    /** Returns why the table's TTL is not applied now, if it has one and that is so. */
    public Optional<String> whyTtlIsPaused(LocalTable table) {
        if (table.ttl().isEmpty()) {
            return Optional.empty();
        }
        return control.wantsExpiry(table)
                ? control.whyNoExpiry()
                : Optional.of("SYSTEM STOP MERGES or SYSTEM STOP TTL MERGES has stopped it");
    }

    public void start() {
        jobs.forEach(BackgroundJob::wake);
    }

    /** Stops the merges of these tables, and returns once those that were running have ended. */
    public void stopMerges(List<LocalTable> tables) {
        tables.forEach(control.stopped::add);
        // A merge that claims its parts from now on is cancelled before its first block.
        control.claims.awaitNoneOf(
                tables.stream().map(LocalTable::id).collect(toSet()), Deadline.after(MergeControl.TIMEOUT));
    }

    public void startMerges(List<LocalTable> tables) {
        tables.forEach(control.stopped::remove);
        start();
    }

    /** Lets the merges of these tables go on without their TTL. One that is applying it will not be committed. */
    public void stopTtlMerges(List<LocalTable> tables) {
        tables.forEach(control.stoppedTtl::add);
    }

    public void startTtlMerges(List<LocalTable> tables) {
        tables.forEach(control.stoppedTtl::remove);
        start();
    }

    /** In each of the wanted partitions, merges the parts that were committed before the call into one, and applies the TTL. */
    public void optimize(LocalTable table, Predicate<String> wanted) throws IOException {
        control.stopped.checkNotStopped(table);
        store.catchUp();
        if (control.wantsExpiry(table)) {
            control.whyNoExpiry().ifPresent(reason -> {
                throw ErrorCode.UNFINISHED.exception("The TTL of " + table.name() + " cannot be applied now: " + reason
                        + ". To merge without it, run SYSTEM STOP TTL MERGES first");
            });
            store.upgradeIfDue();
        }
        // A merge must not cross the time of an open mutation, so those that have begun end first.
        long until = store.stateMachine().read(StoreState::time);
        MutationWait.untilAllHaveEnded(store, table, until, Deadline.after(MergeControl.TIMEOUT));
        mergeUntil(table, wanted, until);
    }

    /** As {@link #optimize}, for the parts that were committed until this time, which no open mutation may precede. */
    public void mergeUntil(LocalTable table, Predicate<String> wanted, long until) throws IOException {
        control.stopped.checkNotStopped(table);
        for (String partition :
                store.stateMachine().read(state -> state.table(table.id()).partitions())) {
            if (wanted.test(partition)) {
                optimizer.merge(table, partition, new CommitTimeRange(0, until));
            }
        }
    }

    @Override
    public void close() {
        control.close();
        jobs.forEach(BackgroundJob::close);
    }

    private BackgroundJob newMergeJob(String size, long minBytes, long maxBytes, Duration idle, Scheduler scheduler) {
        PartMerger merger = new PartMerger(store, size + " merges", control);
        AdaptivePollInterval pollInterval = new AdaptivePollInterval(store.stateMachine(), idle);
        return new BackgroundJob(
                "Merging " + size + " parts", scheduler, () -> step(merger, minBytes, maxBytes, pollInterval.next()));
    }

    private Duration step(PartMerger merger, long minBytes, long maxBytes, Duration idle) {
        if (!control.isLeading()) {
            return idle;
        }
        MergeTask task = choose(minBytes, maxBytes).orElse(null);
        if (task == null) {
            return control.pollInterval(idle);
        }
        try {
            if (control.claims.tryClaim(task.inputs())) {
                merger.mergeAndRelease(task);
            }
            return Duration.ZERO;
        } catch (IOException | RuntimeException failure) {
            control.backOff(task.table(), task.inputs(), failure);
            return idle;
        }
    }

    /** Selects a merge, from the partition with the most parts among those that have one worth running. */
    private Optional<MergeTask> choose(long minBytes, long maxBytes) {
        Schema schema = store.cluster().schema();
        long now = store.stateMachine().now();
        Predicate<Part> isAvailable = control.claims.available();
        List<MergeableRun> runs = store.stateMachine()
                .read(state -> state.schemaVersion() > schema.version() ? List.of() : runsIn(state, schema));
        for (MergeableRun run : runs) {
            LocalTable table = run.table();
            long limit = Math.min(
                    maxBytes, MergePolicy.maxPartBytes(table.columns().fields().size()));
            List<Part> inputs = MergePolicy.choose(run.parts(), isAvailable, minBytes, limit, control.maxRuns, now);
            if (!inputs.isEmpty()) {
                // TtlPolicy says why a table that collapses rows expires only whole partitions.
                boolean mayExpire = table.collapse() == CollapseRule.NONE || inputs.size() == run.partsInPartition();
                return Optional.of(
                        new MergeTask(schema, table, inputs, mayExpire ? control.expiryTime(table) : Optional.empty()));
            }
        }
        return Optional.empty();
    }

    /** Returns the longest runs first. */
    private List<MergeableRun> runsIn(StoreState state, Schema schema) {
        Predicate<Part> isFree = Population.heldParts(schema, state).negate();
        List<MergeableRun> runs = new ArrayList<>();
        for (LocalTable table : schema.all(LocalTable.class)) {
            TableState stored = state.table(table.id());
            for (String partition : control.stopped.contains(table) ? List.<String>of() : stored.partitions()) {
                List<Part> parts = stored.parts(partition);
                if (parts.size() > 1) {
                    stored
                            .mutations()
                            .mergeableRuns(parts.stream().filter(isFree).toList(), schema.version())
                            .stream()
                            .flatMap(run -> EpochRuns.of(table, run).stream())
                            .forEach(run -> runs.add(new MergeableRun(table, run, parts.size())));
                }
            }
        }
        runs.sort(Comparator.comparingInt(run -> -run.parts().size()));
        return runs;
    }
}
