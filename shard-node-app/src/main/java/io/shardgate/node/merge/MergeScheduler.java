package io.shardgate.node.merge;

import static java.util.stream.Collectors.toSet;

import io.shardgate.collapse.CollapseRule;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.AdaptivePollInterval;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.MutationWait;
import io.shardgate.node.store.Population;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Schedules the merges of one store. The leader runs a separate job for each of three size classes, so that the parts
 * of fresh inserts never pile up behind a long merge. {@code OPTIMIZE} runs on whichever replica is asked.
 */
public final class MergeScheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MergeScheduler.class);
    private static final long TINY_BYTES = 2 << 20;
    private static final long SMALL_BYTES = 16 << 20;
    private static final int PARTS_FOR_EACH_PAUSE = 2000;
    private static final Duration FAILURE_BACKOFF = Duration.ofSeconds(30);
    private static final Duration OPTIMIZE_TIMEOUT = Duration.ofMinutes(10);

    private final TableStore store;
    private final PartMerger optimizeMerger;
    private final List<BackgroundJob> jobs;
    private final Set<PartName> claimedParts = new HashSet<>();
    /**
     * The inputs of failed merges, each with the time in microseconds until which it is skipped. This keeps parts that
     * cannot be merged from holding up the others.
     */
    private final Map<PartName, Long> backoffUntil = new ConcurrentHashMap<>();

    private final StoppedMerges stopped = new StoppedMerges();
    private final LongAdder finished = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private volatile boolean isClosing;

    private record MergeTask(Schema schema, LocalTable table, List<Part> inputs) {}

    public MergeScheduler(TableStore store, Scheduler scheduler) {
        this.store = store;
        optimizeMerger = new PartMerger(store, "optimize", this::checkNotCancelled);
        jobs = List.of(
                newMergeJob("tiny", 0, TINY_BYTES, Duration.ofMillis(500), scheduler),
                newMergeJob("small", TINY_BYTES, SMALL_BYTES, Duration.ofSeconds(1), scheduler),
                newMergeJob("large", SMALL_BYTES, MergePolicy.MAX_PART_BYTES, Duration.ofSeconds(2), scheduler));
    }

    public TableStore store() {
        return store;
    }

    public long finished() {
        return finished.sum();
    }

    public long failed() {
        return failed.sum();
    }

    public void start() {
        jobs.forEach(BackgroundJob::wake);
    }

    /** Stops the merges of these tables, and returns once those that were running have ended. */
    public void stopMerges(List<LocalTable> tables) {
        tables.forEach(stopped::add);
        Set<UUID> ids = tables.stream().map(LocalTable::id).collect(toSet());
        // A merge that claims its parts from now on is cancelled before its first block.
        synchronized (claimedParts) {
            awaitClaims(
                    Deadline.after(OPTIMIZE_TIMEOUT),
                    () -> claimedParts.stream().noneMatch(part -> ids.contains(part.table())));
        }
    }

    public void startMerges(List<LocalTable> tables) {
        tables.forEach(stopped::remove);
        start();
    }

    /** In each of the wanted partitions, merges the parts that were committed before the call into one. */
    public void optimize(LocalTable table, Predicate<String> wanted) throws IOException {
        stopped.checkNotStopped(table);
        store.catchUp();
        // A merge must not cross the time of an open mutation, so those that have begun end first.
        long until = store.stateMachine().read(StoreState::time);
        MutationWait.untilAllHaveEnded(store, table, until, Deadline.after(OPTIMIZE_TIMEOUT));
        mergeUntil(table, wanted, until);
    }

    /** As {@link #optimize}, for the parts that were committed until this time, which no open mutation may precede. */
    public void mergeUntil(LocalTable table, Predicate<String> wanted, long until) throws IOException {
        stopped.checkNotStopped(table);
        for (String partition : store.stateMachine()
                .read(state -> state.table(table.id()).partitions().stream()
                        .filter(wanted)
                        .toList())) {
            // A part of level 0 may hold equal keys from different inserts. So if the engine collapses rows, even a
            // single part is rewritten.
            Predicate<List<Part>> isDone = parts -> parts.size() == 1
                    && (table.collapse() == CollapseRule.NONE
                            || parts.get(0).name().level() > 0);
            Supplier<List<Part>> nextRun = () -> EpochRuns.of(table, partsUntil(until, table, partition)).stream()
                    .filter(isDone.negate())
                    .findFirst()
                    .orElse(List.of());
            for (List<Part> parts = nextRun.get(); !parts.isEmpty(); parts = nextRun.get()) {
                mergeOnePass(table, parts);
            }
        }
    }

    @Override
    public void close() {
        isClosing = true;
        jobs.forEach(BackgroundJob::close);
    }

    private void checkNotCancelled(LocalTable table) {
        if (isClosing) {
            throw ErrorCode.NETWORK_ERROR.exception("The node is shutting down");
        }
        stopped.checkNotStopped(table);
    }

    private List<Part> partsUntil(long until, LocalTable table, String partition) {
        return store.stateMachine()
                .read(state -> state.table(table.id()).parts(partition).stream()
                        .filter(part -> part.commitTimes().first() <= until)
                        .toList());
    }

    /** Merges each of the parts once, in as few merges as the limit on a merge's memory allows. */
    private void mergeOnePass(LocalTable table, List<Part> parts) throws IOException {
        Deadline deadline = Deadline.after(OPTIMIZE_TIMEOUT);
        if (!store.localParts()
                .awaitFetched(parts, store.peers().liveCount() == 0 ? Deadline.after(Duration.ZERO) : deadline)) {
            throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception("This replica lacks some parts of " + table.name());
        }
        Schema schema = store.cluster().schemaAtLeast(store.stateMachine().read(StoreState::schemaVersion));
        if (parts.stream().anyMatch(store.stateMachine().read(state -> Population.heldParts(schema, state)))) {
            throw ErrorCode.TABLE_IS_READ_ONLY.exception("A view is being populated from " + table.name()
                    + ", whose parts cannot be merged until then. Try again");
        }
        for (List<Part> rest = parts; !rest.isEmpty(); ) {
            List<Part> inputs = rest.subList(0, SortedRunPlanner.countFitting(rest, MergePolicy.MAX_PARTS));
            rest = rest.subList(inputs.size(), rest.size());
            if (inputs.size() > 1 || parts.size() == 1) {
                claim(inputs, deadline);
                run(optimizeMerger, new MergeTask(schema, schema.localById(table.id()), inputs));
            }
        }
    }

    private BackgroundJob newMergeJob(String size, long minBytes, long maxBytes, Duration idle, Scheduler scheduler) {
        PartMerger merger = new PartMerger(store, size + " merges", this::checkNotCancelled);
        AdaptivePollInterval pollInterval = new AdaptivePollInterval(store.stateMachine(), idle);
        return new BackgroundJob(
                "Merging " + size + " parts", scheduler, () -> step(merger, minBytes, maxBytes, pollInterval.next()));
    }

    private Duration step(PartMerger merger, long minBytes, long maxBytes, Duration idle) {
        if (!store.peers().isLeader()
                || store.whyReadOnly().isPresent()
                || store.stateMachine().read(StoreState::position) == 0) {
            return idle;
        }

        MergeTask task = choose(minBytes, maxBytes).orElse(null);
        if (task == null) {
            // Each poll examines every part, so a store with very many parts polls less often.
            return idle.multipliedBy(
                    1L + store.stateMachine().read(StoreState::parts).size() / PARTS_FOR_EACH_PAUSE);
        }
        try {
            run(merger, task);
        } catch (IOException | RuntimeException failure) {
            if (store.whyReadOnly().isEmpty() && !isClosing && !isStop(failure)) {
                LOG.warn(
                        "A merge in {} failed, and will be tried again",
                        task.table().name(),
                        failure);
                long until = store.stateMachine().now() + TimeUnit.MICROSECONDS.convert(FAILURE_BACKOFF);
                task.inputs().forEach(part -> backoffUntil.put(part.name(), until));
            }
            return idle;
        }
        return Duration.ZERO;
    }

    /** Selects and claims a merge, from the partition with the most parts among those that have one worth running. */
    private Optional<MergeTask> choose(long minBytes, long maxBytes) {
        Schema schema = store.cluster().schema();
        long now = store.stateMachine().now();
        backoffUntil.values().removeIf(until -> until < now);
        List<MergeTask> partitions = store.stateMachine()
                .read(state -> state.schemaVersion() > schema.version() ? List.of() : partitionsIn(state, schema));
        Set<PartName> missing =
                store.localParts().missing().stream().map(Part::name).collect(toSet());
        synchronized (claimedParts) {
            Optional<MergeTask> task = partitions.stream()
                    .filter(partition -> !stopped.contains(partition.table()))
                    .sorted(Comparator.comparingInt(
                            partition -> -partition.inputs().size()))
                    .map(partition -> new MergeTask(
                            schema,
                            partition.table(),
                            MergePolicy.choose(
                                    partition.inputs(),
                                    part -> !claimedParts.contains(part.name())
                                            && !missing.contains(part.name())
                                            && !backoffUntil.containsKey(part.name()),
                                    minBytes,
                                    Math.min(
                                            maxBytes,
                                            MergePolicy.maxPartBytes(partition
                                                    .table()
                                                    .columns()
                                                    .fields()
                                                    .size())),
                                    now)))
                    .filter(candidate -> !candidate.inputs().isEmpty())
                    .findFirst();
            task.ifPresent(candidate -> candidate.inputs().forEach(part -> claimedParts.add(part.name())));
            return task;
        }
    }

    private static List<MergeTask> partitionsIn(StoreState state, Schema schema) {
        Predicate<Part> isFree = Population.heldParts(schema, state).negate();
        List<MergeTask> partitions = new ArrayList<>();
        for (Table table : schema.tables().values()) {
            TableState tableState = state.table(table.id());
            for (String partition : tableState.partitions()) {
                if (table instanceof LocalTable local
                        && tableState.parts(partition).size() > 1) {
                    List<Part> free =
                            tableState.parts(partition).stream().filter(isFree).toList();
                    for (List<Part> run : tableState.mutations().mergeableRuns(free, schema.version())) {
                        EpochRuns.of(local, run)
                                .forEach(inputs -> partitions.add(new MergeTask(schema, local, inputs)));
                    }
                }
            }
        }
        return partitions;
    }

    private void claim(List<Part> parts, Deadline deadline) {
        List<PartName> names = parts.stream().map(Part::name).toList();
        synchronized (claimedParts) {
            awaitClaims(deadline, () -> Collections.disjoint(claimedParts, names));
            claimedParts.addAll(names);
        }
    }

    /** The caller holds the lock of {@link #claimedParts}. */
    private void awaitClaims(Deadline deadline, BooleanSupplier areReleased) {
        if (!deadline.await(claimedParts, areReleased)) {
            throw ErrorCode.TIMEOUT_EXCEEDED.exception(
                    "A background merge has held these parts for " + OPTIMIZE_TIMEOUT.toMinutes() + " minutes");
        }
    }

    private static boolean isStop(Exception failure) {
        return failure instanceof ShardgateException error && error.code() == ErrorCode.ABORTED;
    }

    private void run(PartMerger merger, MergeTask claimed) throws IOException {
        try {
            if (merger.merge(claimed.schema(), claimed.table(), claimed.inputs())) {
                finished.increment();
            }
        } catch (IOException | RuntimeException failure) {
            if (!isStop(failure)) {
                failed.increment();
            }
            throw failure;
        } finally {
            synchronized (claimedParts) {
                claimed.inputs().forEach(part -> claimedParts.remove(part.name()));
                claimedParts.notifyAll();
            }
        }
    }
}
