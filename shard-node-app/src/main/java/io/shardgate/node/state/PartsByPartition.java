package io.shardgate.node.state;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Parts of one table, with those of each partition in the order of their commit times. */
public final class PartsByPartition {
    private final SortedMap<String, List<Part>> partitions = new TreeMap<>();

    /** Every query asks for all parts, so the list is kept until they change. */
    private @Nullable List<Part> all;

    public List<String> partitions() {
        return List.copyOf(partitions.keySet());
    }

    /** Returns a partition's parts, oldest first. The list is a live view, which the next entry may change. */
    public List<Part> parts(String partition) {
        return Collections.unmodifiableList(partitions.getOrDefault(partition, List.of()));
    }

    public List<Part> parts() {
        if (all == null) {
            all = List.copyOf(partitions.values().stream().flatMap(List::stream).toList());
        }
        return all;
    }

    public Optional<Part> find(PartName name) {
        int index = indexOf(name);
        return index < 0
                ? Optional.empty()
                : Optional.of(parts(name.partition()).get(index));
    }

    void add(Part part) {
        all = null;
        List<Part> parts = partitions.computeIfAbsent(part.name().partition(), partition -> new ArrayList<>());
        int index = Collections.binarySearch(parts, part, Part.OLDEST_FIRST);
        parts.add(index < 0 ? -index - 1 : index, part);
    }

    Optional<Part> remove(PartName name) {
        int index = indexOf(name);
        return index < 0
                ? Optional.empty()
                : Optional.of(removeRange(name.partition(), index, index + 1).get(0));
    }

    /** Removes and returns the partition's parts whose commit times begin at or before this time. */
    List<Part> removeUntil(String partition, long time) {
        return removeRange(partition, 0, (int) parts(partition).stream()
                .filter(part -> part.commitTimes().first() <= time)
                .count());
    }

    private List<Part> removeRange(String partition, int from, int to) {
        all = null;
        List<Part> parts = partitions.getOrDefault(partition, new ArrayList<>());
        List<Part> removed = List.copyOf(parts.subList(from, to));
        parts.subList(from, to).clear();
        if (parts.isEmpty()) {
            partitions.remove(partition);
        }
        return removed;
    }

    private int indexOf(PartName name) {
        List<Part> parts = partitions.getOrDefault(name.partition(), List.of());
        // The search starts at the end, because most merges replace recent parts.
        int index = parts.size() - 1;
        while (index >= 0 && !parts.get(index).name().equals(name)) {
            index--;
        }
        return index;
    }
}
