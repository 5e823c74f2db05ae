package io.shardgate.node.merge;

import static java.util.stream.Collectors.toSet;

import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.Pace;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.State;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.Store;
import io.shardgate.rows.Collapse;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.work.Deadline;
import io.shardgate.work.Job;
import io.shardgate.work.Scheduler;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One store's merges. The leader runs a line of them for each of three sizes, so that the parts of fresh inserts never
 * pile up behind a long merge. {@code OPTIMIZE} runs on whichever replica is asked.
 */
public final class Merges implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Merges.class);
    private static final long TINY_BYTES = 2 << 20;
    private static final long SMALL_BYTES = 16 << 20;
    private static final int PARTS_FOR_EACH_PAUSE = 2000;
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final Store store;
    private final Merger onRequest;
    private final List<Job> jobs;
    private final Set<PartName> busy = new HashSet<>();
    /** Parts left alone until a time on the log's clock, so that those which cannot be merged hold no others back. */
    private final Map<PartName, Long> resting = new ConcurrentHashMap<>();

    private final LongAdder finished = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private volatile boolean isClosing;

    private record Choice(Schema schema, LocalTable table, List<Part> inputs) {}

    public Merges(Store store, Scheduler scheduler) {
        this.store = store;
        onRequest = new Merger(store, "optimize", () -> isClosing);
        jobs = List.of(
                line("tiny", 0, TINY_BYTES, Duration.ofMillis(500), scheduler),
                line("small", TINY_BYTES, SMALL_BYTES, Duration.ofSeconds(1), scheduler),
                line("large", SMALL_BYTES, MergePolicy.LARGEST_PART_BYTES, Duration.ofSeconds(2), scheduler));
    }

    public Store store() {
        return store;
    }

    public long finished() {
        return finished.sum();
    }

    public long failed() {
        return failed.sum();
    }

    public void start() {
        jobs.forEach(Job::wake);
    }

    /** Merges each partition's parts that were committed before the call into one. */
    public void optimize(LocalTable table) throws IOException {
        store.catchUp();
        long until = store.ledger().read(State::time);
        for (String partition :
                store.ledger().read(state -> state.table(table.id()).partitions())) {
            // Level 0 may hold equal keys of different inserts, so even a lone part is rewritten if the engine
            // collapses.
            Predicate<List<Part>> isDone = parts -> parts.isEmpty()
                    || (parts.size() == 1
                            && (table.collapse() == Collapse.NONE
                                    || parts.get(0).name().level() > 0));
            for (List<Part> parts = partsUntil(until, table, partition);
                    !isDone.test(parts);
                    parts = partsUntil(until, table, partition)) {
                mergeSome(table, parts);
            }
        }
    }

    @Override
    public void close() {
        isClosing = true;
        jobs.forEach(Job::close);
    }

    private List<Part> partsUntil(long until, LocalTable table, String partition) {
        return store.ledger()
                .read(state -> state.table(table.id()).parts(partition).stream()
                        .filter(part -> part.span().first() <= until)
                        .toList());
    }

    /** One pass over the parts, in as few merges as their memory allows. */
    private void mergeSome(LocalTable table, List<Part> parts) throws IOException {
        Deadline deadline = Deadline.after(PATIENCE);
        if (!store.holdings().await(parts, store.peers().alive() == 0 ? Deadline.after(Duration.ZERO) : deadline)) {
            throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception("This replica lacks some parts of " + table.name());
        }
        Schema schema = store.cluster().schemaAtLeast(store.ledger().read(State::schemaVersion));
        for (List<Part> rest = parts; !rest.isEmpty(); ) {
            List<Part> inputs = rest.subList(0, Runs.fitting(rest, MergePolicy.MOST_PARTS));
            rest = rest.subList(inputs.size(), rest.size());
            if (inputs.size() > 1 || parts.size() == 1) {
                claim(inputs, deadline);
                run(onRequest, new Choice(schema, schema.localById(table.id()), inputs));
            }
        }
    }

    private Job line(String size, long leastBytes, long mostBytes, Duration idle, Scheduler scheduler) {
        Merger merger = new Merger(store, size + " merges", () -> isClosing);
        Pace pace = new Pace(store.ledger(), idle);
        return new Job("Merging " + size + " parts", scheduler, () -> step(merger, leastBytes, mostBytes, pace.next()));
    }

    private Duration step(Merger merger, long leastBytes, long mostBytes, Duration idle) {
        if (!store.peers().isLeader()
                || store.whyReadOnly().isPresent()
                || store.ledger().read(State::position) == 0) {
            return idle;
        }

        Choice choice = choose(leastBytes, mostBytes).orElse(null);
        if (choice == null) {
            // A look goes over every part, so a store with very many looks less often.
            return idle.multipliedBy(1L + store.ledger().read(State::parts).size() / PARTS_FOR_EACH_PAUSE);
        }
        try {
            run(merger, choice);
        } catch (IOException | RuntimeException failure) {
            if (store.whyReadOnly().isEmpty() && !isClosing) {
                LOG.warn(
                        "A merge in {} failed, and will be tried again",
                        choice.table().name(),
                        failure);
                long until = store.ledger().now() + TimeUnit.MICROSECONDS.convert(AFTER_FAILURE);
                choice.inputs().forEach(part -> resting.put(part.name(), until));
            }
            return idle;
        }
        return Duration.ZERO;
    }

    /** From the partition with the most parts that has anything worth merging. Claims what it chooses. */
    private Optional<Choice> choose(long leastBytes, long mostBytes) {
        Schema schema = store.cluster().schema();
        long now = store.ledger().now();
        resting.values().removeIf(until -> until < now);
        List<Choice> partitions = store.ledger()
                .read(state -> state.schemaVersion() > schema.version() ? List.of() : partitionsIn(state, schema));
        Set<PartName> missing =
                store.holdings().missing().stream().map(Part::name).collect(toSet());
        synchronized (busy) {
            Optional<Choice> choice = partitions.stream()
                    .sorted(Comparator.comparingInt(whole -> -whole.inputs().size()))
                    .map(whole -> new Choice(
                            schema,
                            whole.table(),
                            MergePolicy.choose(
                                    whole.inputs(),
                                    part -> !busy.contains(part.name())
                                            && !missing.contains(part.name())
                                            && !resting.containsKey(part.name()),
                                    leastBytes,
                                    Math.min(
                                            mostBytes,
                                            MergePolicy.largestPartBytes(whole.table()
                                                    .columns()
                                                    .fields()
                                                    .size())),
                                    now)))
                    .filter(some -> !some.inputs().isEmpty())
                    .findFirst();
            choice.ifPresent(some -> some.inputs().forEach(part -> busy.add(part.name())));
            return choice;
        }
    }

    private static List<Choice> partitionsIn(State state, Schema schema) {
        List<Choice> partitions = new ArrayList<>();
        for (Table table : schema.tables().values()) {
            TableState own = state.table(table.id());
            for (String partition : own.partitions()) {
                if (table instanceof LocalTable local && own.parts(partition).size() > 1) {
                    partitions.add(new Choice(schema, local, List.copyOf(own.parts(partition))));
                }
            }
        }
        return partitions;
    }

    private void claim(List<Part> parts, Deadline deadline) {
        List<PartName> names = parts.stream().map(Part::name).toList();
        synchronized (busy) {
            if (!deadline.await(busy, () -> Collections.disjoint(busy, names))) {
                throw ErrorCode.TIMEOUT_EXCEEDED.exception(
                        "A background merge has held these parts for " + PATIENCE.toMinutes() + " minutes");
            }
            busy.addAll(names);
        }
    }

    private void run(Merger merger, Choice claimed) throws IOException {
        try {
            if (merger.merge(claimed.schema(), claimed.table(), claimed.inputs())) {
                finished.increment();
            }
        } catch (IOException | RuntimeException failure) {
            failed.increment();
            throw failure;
        } finally {
            synchronized (busy) {
                claimed.inputs().forEach(part -> busy.remove(part.name()));
                busy.notifyAll();
            }
        }
    }
}
