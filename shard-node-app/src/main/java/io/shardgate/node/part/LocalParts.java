package io.shardgate.node.part;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.shardgate.concurrent.Deadline;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartListener;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.StoreState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Tracks which part files are on this disk, compared with the parts that are active in the log. A part is
 *
 * <ul>
 *   <li><i>present</i> if it is active and on this disk,
 *   <li><i>missing</i> if it is active and must still be fetched, or
 *   <li><i>inactive</i> if it is on this disk and not active. It is then either not committed yet, or dead.
 * </ul>
 *
 * <p>Here a part counts as active whenever the state lists it, also as a detached or an incoming one.
 *
 * <p>The state machine's monitor is taken before this object's, never after.
 */
public final class LocalParts implements PartListener {
    private static final Comparator<Part> IN_TABLE_ORDER = Comparator.comparing(
                    (Part part) -> part.name().table())
            .thenComparing(part -> part.name().partition())
            .thenComparingLong(part -> part.commitTimes().first());

    /** A file that may hold deleted rows is an orphan this soon. Fencing a slow commit only makes it start again. */
    private static final Duration ORPHAN_AGE_OF_DELETED_ROWS = Duration.ofSeconds(30);

    /** A copy that was sent before a mutation ended may arrive this much later. */
    private static final Duration LATE_COPIES = Duration.ofMinutes(1);

    private final Set<PartName> onDisk = new HashSet<>();
    /** The copies whose folder has not been synced. They are not present, but must be deleted when they are dead. */
    private final Set<PartName> unsynced = new HashSet<>();

    private final Map<PartName, Part> missing = new LinkedHashMap<>();
    /** The inactive files, each with the time at which {@link #orphans} first saw it, or 0. */
    private final Map<PartName, Long> inactive = new HashMap<>();
    /** The inactive files that once were active. */
    private final Map<PartName, Part> outdated = new HashMap<>();

    /** The missing parts whose files were damaged. A new link would lead to the same bytes. */
    private final Set<PartName> damaged = new HashSet<>();

    /** Each pin holds a whole list, so that a query pays nothing for the parts that it does not read. */
    private final Map<Object, List<PartName>> pins = new HashMap<>();

    /** For each table that has had a mutation, the time of the last one. */
    private final Map<UUID, Long> mutatedUntil = new HashMap<>();

    /** The files that were inactive when a mutation of their table ended, and so may hold rows that it deleted. */
    private final Set<PartName> olderThanMutation = new HashSet<>();

    /** For each table that has had a mutation, until when a copy that arrives may be older than that. */
    private final Map<UUID, Deadline> lateCopiesUntil = new HashMap<>();

    private volatile Runnable onMissing = () -> {};

    /** Keeps files from being deleted until it is closed. */
    public interface Pin extends AutoCloseable {
        @Override
        void close();
    }

    /** Sets the listener that is told when a part becomes missing. It must not block. */
    public void onMissing(Runnable listener) {
        onMissing = listener;
    }

    @Override
    public synchronized void added(Part part) {
        inactive.remove(part.name());
        outdated.remove(part.name());
        olderThanMutation.remove(part.name());
        if (!onDisk.contains(part.name())) {
            markMissing(part);
        }
    }

    @Override
    public synchronized void removed(Part part) {
        damaged.remove(part.name());
        if (missing.remove(part.name()) == null) {
            inactive.put(part.name(), 0L);
            outdated.put(part.name(), part);
        } else if (unsynced.contains(part.name())) {
            inactive.put(part.name(), 0L);
        }
        notifyAll();
    }

    @Override
    public synchronized void discarded(Part part) {
        removed(part);
        outdated.remove(part.name());
    }

    @Override
    public synchronized void mutated(UUID table, long until) {
        mutatedUntil.put(table, until);
        lateCopiesUntil.put(table, Deadline.after(LATE_COPIES));
        outdated.values()
                .removeIf(part ->
                        part.name().table().equals(table) && part.commitTimes().first() <= until);
        inactive.keySet().stream().filter(name -> name.table().equals(table)).forEach(olderThanMutation::add);
    }

    /** Restores what {@link #fallbackParts} returned before a restart. */
    public synchronized void restoreFallbackParts(List<Part> fallbacks) {
        fallbacks.stream()
                .filter(part -> inactive.containsKey(part.name()))
                .forEach(part -> outdated.put(part.name(), part));
    }

    public synchronized boolean has(PartName name) {
        return onDisk.contains(name);
    }

    public synchronized List<Part> missing() {
        return List.copyOf(missing.values());
    }

    /** Returns the file on this disk that has the same bytes as a missing part, if there is one. */
    public synchronized Optional<PartName> linkTarget(Part part) {
        return part.sameFileAs().filter(name -> onDisk.contains(name) && !damaged.contains(part.name()));
    }

    public synchronized List<Part> outdated() {
        return List.copyOf(outdated.values());
    }

    /**
     * Returns the outdated parts that were merged into a part which is still missing. They are kept, because stale
     * reads use them and they may be the last copy of their rows.
     */
    public synchronized List<Part> fallbackParts() {
        // Active parts do not overlap, so an outdated part can only have been merged into the last one that begins at
        // or before it.
        NavigableSet<Part> merged = new TreeSet<>(IN_TABLE_ORDER);
        merged.addAll(missing.values());
        return outdated.values().stream()
                .filter(old -> {
                    Part successor = merged.floor(old);
                    return successor != null && successor.descendsFrom(old);
                })
                .toList();
    }

    public Pin pin(Collection<PartName> names) {
        return hold(List.copyOf(names));
    }

    public Pin pinParts(List<Part> parts) {
        return hold(Lists.transform(List.copyOf(parts), Part::name));
    }

    /** Waits until each of the parts has arrived or is no longer active. Returns false if the deadline passes first. */
    public synchronized boolean awaitFetched(List<Part> parts, Deadline deadline) {
        return deadline.await(
                this, () -> missing.isEmpty() || parts.stream().noneMatch(part -> missing.containsKey(part.name())));
    }

    /** Returns the files whose names prove that the log was once further than this state. */
    public synchronized List<PartName> newerThan(StoreState state) {
        return inactive.keySet().stream()
                .filter(name -> !state.mayHaveBegun(name))
                .toList();
    }

    /**
     * Returns the inactive files whose commits have been undecided for longer than the given time.
     *
     * @param tables the IDs that have been neither dropped nor truncated away
     */
    public synchronized List<PartName> orphans(StoreState state, Set<UUID> tables, long now, Duration maxAge) {
        List<PartName> orphans = new ArrayList<>();
        inactive.replaceAll((name, since) -> since == 0 ? now : since);
        inactive.forEach((name, since) -> {
            Duration limit = olderThanMutation.contains(name) || !tables.contains(name.table())
                    ? ORPHAN_AGE_OF_DELETED_ROWS
                    : maxAge;
            if (!state.isDecided(name) && now - since > TimeUnit.MICROSECONDS.convert(limit)) {
                orphans.add(name);
            }
        });
        return orphans;
    }

    synchronized void unsyncedFileAdded(PartName name) {
        if (!onDisk.contains(name) && unsynced.add(name) && !missing.containsKey(name)) {
            inactive.put(name, 0L);
            Deadline late = lateCopiesUntil.get(name.table());
            if (late != null && !late.hasPassed()) {
                olderThanMutation.add(name);
            }
        }
    }

    synchronized void filesAdded(Collection<PartName> names) {
        for (PartName name : names) {
            unsynced.remove(name);
            if (onDisk.add(name) && missing.remove(name) == null) {
                inactive.put(name, 0L);
            }
        }
        notifyAll();
    }

    /** Records that a part's file has vanished or has been quarantined. */
    synchronized void fileLost(Part part) {
        outdated.remove(part.name());
        if (onDisk.remove(part.name()) && inactive.remove(part.name()) == null) {
            damaged.add(part.name());
            markMissing(part);
        }
    }

    /** Forgets the files that the log proves dead and that nothing needs, and returns them for deletion. */
    synchronized List<PartName> takeDead(StoreState state) {
        Set<PartName> needed = Stream.concat(
                        fallbackParts().stream().map(Part::name),
                        missing.values().stream().flatMap(part -> linkTarget(part).stream()))
                .collect(toSet());
        Set<List<Object>> awaited = missing.values().stream()
                .filter(this::isMutated)
                .map(part -> partitionOf(part.name()))
                .collect(toSet());
        Predicate<PartName> isPinned = isPinned();
        List<PartName> dead = inactive.keySet().stream()
                // Until a rewritten part has arrived, the old files are never read but may be the last copy of its
                // rows.
                .filter(name -> !awaited.contains(partitionOf(name)))
                .filter(name -> state.isDecided(name) && !isPinned.test(name) && !needed.contains(name))
                .toList();
        dead.forEach(this::forget);
        return dead;
    }

    synchronized void forget(PartName name) {
        onDisk.remove(name);
        unsynced.remove(name);
        inactive.remove(name);
        outdated.remove(name);
        olderThanMutation.remove(name);
    }

    /** Forgets and returns the dead files that were kept because this part, which a mutation covered, is missing. */
    synchronized List<PartName> takeKeptFor(Part lost, StoreState state) {
        Predicate<PartName> isPinned = isPinned();
        List<PartName> kept = inactive.keySet().stream()
                .filter(name -> isMutated(lost) && partitionOf(name).equals(partitionOf(lost.name())))
                .filter(name -> state.isDecided(name) && !outdated.containsKey(name) && !isPinned.test(name))
                .toList();
        kept.forEach(this::forget);
        return kept;
    }

    /** Returns the time of the last mutation that this file is known to reflect, or 0. */
    synchronized long mutatedUntil(PartName file) {
        return olderThanMutation.contains(file) ? 0 : mutatedUntil.getOrDefault(file.table(), 0L);
    }

    /** Returns the time of each table's last mutation, unless this disk still lacks a part that it covered. */
    synchronized Map<UUID, Long> settledMutations() {
        Map<UUID, Long> settled = new HashMap<>(mutatedUntil);
        missing.values().stream()
                .filter(this::isMutated)
                .forEach(part -> settled.remove(part.name().table()));
        return settled;
    }

    private boolean isMutated(Part part) {
        return part.commitTimes().first()
                <= mutatedUntil.getOrDefault(part.name().table(), -1L);
    }

    private static List<Object> partitionOf(PartName name) {
        return List.of(name.table(), name.partition());
    }

    private void markMissing(Part part) {
        missing.put(part.name(), part);
        onMissing.run();
    }

    private synchronized Pin hold(List<PartName> names) {
        Object pin = new Object();
        pins.put(pin, names);
        return () -> release(pin);
    }

    private synchronized void release(Object pin) {
        pins.remove(pin);
    }

    /** The test is valid while the caller holds this object's monitor. It collects the names when it is first used. */
    private Predicate<PartName> isPinned() {
        Supplier<Set<PartName>> pinned = Suppliers.memoize(
                () -> pins.values().stream().flatMap(List::stream).collect(toSet()));
        return name -> pinned.get().contains(name);
    }
}
