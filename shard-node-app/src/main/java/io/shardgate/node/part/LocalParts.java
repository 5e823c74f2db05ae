package io.shardgate.node.part;

import static java.util.stream.Collectors.toSet;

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
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * Sets the files on this disk against the parts in the log. A part is held (active and here), missing (active and not
 * here) or idle (here and not active: not yet committed, or dead).
 *
 * <p>The ledger's monitor is taken before this one, never after.
 */
public final class LocalParts implements PartListener {
    private static final Comparator<Part> IN_TABLE_ORDER = Comparator.comparing(
                    (Part part) -> part.name().table())
            .thenComparing(part -> part.name().partition())
            .thenComparingLong(part -> part.commitTimes().first());

    private final Set<PartName> onDisk = new HashSet<>();
    private final Map<PartName, Part> missing = new LinkedHashMap<>();
    /** With the log's time when each was first seen undecided, or 0. */
    private final Map<PartName, Long> inactive = new HashMap<>();
    /** The idle files that once were active. Those merged into a missing part stand in for it. */
    private final Map<PartName, Part> outdated = new HashMap<>();

    private final Map<PartName, Integer> pins = new HashMap<>();
    private volatile Runnable onMissing = () -> {};

    /** Keeps files from being deleted, until it is closed. */
    public interface Pin extends AutoCloseable {
        @Override
        void close();
    }

    /** The listener must not block. */
    public void onMissing(Runnable listener) {
        onMissing = listener;
    }

    @Override
    public synchronized void added(Part part) {
        inactive.remove(part.name());
        outdated.remove(part.name());
        if (!onDisk.contains(part.name())) {
            markMissing(part);
        }
    }

    @Override
    public synchronized void removed(Part part) {
        if (missing.remove(part.name()) == null) {
            inactive.put(part.name(), 0L);
            outdated.put(part.name(), part);
        }
        notifyAll();
    }

    /** Recalls what {@link #fallbackParts} gave before a restart. */
    public synchronized void restoreFallbackParts(List<Part> standIns) {
        standIns.stream()
                .filter(part -> inactive.containsKey(part.name()))
                .forEach(part -> outdated.put(part.name(), part));
    }

    public synchronized boolean has(PartName name) {
        return onDisk.contains(name);
    }

    public synchronized List<Part> missing() {
        return List.copyOf(missing.values());
    }

    public synchronized List<Part> outdated() {
        return List.copyOf(outdated.values());
    }

    /** The dead parts that are kept because what they were merged into has not arrived. */
    public synchronized List<Part> fallbackParts() {
        // Active parts do not overlap, so only the last that begins at or before a part can descend from it.
        NavigableSet<Part> merged = new TreeSet<>(IN_TABLE_ORDER);
        merged.addAll(missing.values());
        return outdated.values().stream()
                .filter(old -> {
                    Part heir = merged.floor(old);
                    return heir != null && heir.descendsFrom(old);
                })
                .toList();
    }

    public synchronized Pin pin(Collection<PartName> names) {
        List<PartName> pinned = List.copyOf(names);
        pinned.forEach(name -> pins.merge(name, 1, Integer::sum));
        return () -> unpin(pinned);
    }

    /** Waits until none of the parts is missing: each has arrived, or is no longer active. */
    public synchronized boolean awaitFetched(List<Part> parts, Deadline deadline) {
        return deadline.await(
                this, () -> missing.isEmpty() || parts.stream().noneMatch(part -> missing.containsKey(part.name())));
    }

    /** The files that were written when the log was further than this state. */
    public synchronized List<PartName> newerThan(StoreState state) {
        return inactive.keySet().stream()
                .filter(name -> !state.mayHaveBegun(name))
                .toList();
    }

    /** The idle files whose commits have been undecided for longer than this. */
    public synchronized List<PartName> orphans(StoreState state, long now, Duration patience) {
        List<PartName> orphans = new ArrayList<>();
        inactive.replaceAll((name, since) -> since == 0 ? now : since);
        inactive.forEach((name, since) -> {
            if (!state.isDecided(name) && now - since > TimeUnit.MICROSECONDS.convert(patience)) {
                orphans.add(name);
            }
        });
        return orphans;
    }

    synchronized void filesAdded(Collection<PartName> names) {
        for (PartName name : names) {
            if (onDisk.add(name) && missing.remove(name) == null) {
                inactive.put(name, 0L);
            }
        }
        notifyAll();
    }

    /** A file has been set aside. */
    synchronized void fileLost(Part part) {
        outdated.remove(part.name());
        if (onDisk.remove(part.name()) && inactive.remove(part.name()) == null) {
            markMissing(part);
        }
    }

    /** Forgets, and hands over for deletion, the files that the log proves dead and that nothing needs. */
    synchronized List<PartName> takeDead(StoreState state) {
        Set<PartName> standIns = fallbackParts().stream().map(Part::name).collect(toSet());
        List<PartName> dead = inactive.keySet().stream()
                .filter(name -> state.isDecided(name) && !pins.containsKey(name) && !standIns.contains(name))
                .toList();
        dead.forEach(this::forget);
        return dead;
    }

    synchronized void forget(PartName name) {
        onDisk.remove(name);
        inactive.remove(name);
        outdated.remove(name);
    }

    private void markMissing(Part part) {
        missing.put(part.name(), part);
        onMissing.run();
    }

    private synchronized void unpin(List<PartName> names) {
        names.forEach(name -> pins.computeIfPresent(name, (same, count) -> count == 1 ? null : count - 1));
    }
}
