package io.shardgate.node.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.schema.DedupWindowKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** One table's share of the {@link StoreState}: its active parts, dedup windows and counts of duplicates. */
public final class TableState {
    private final SortedMap<String, List<Part>> partitions = new TreeMap<>();
    private final Map<DedupWindowKind, DedupWindowBounds> windows = new EnumMap<>(DedupWindowKind.class);

    /** The windows of format 1. There are none once format 2 has begun. */
    private final Map<DedupWindowKind, HeapDedupWindow> heapWindows = new EnumMap<>(DedupWindowKind.class);

    /** The schema versions that created those views which have been populated from this table. */
    private final SortedSet<Long> populatedViews = new TreeSet<>();

    private long duplicates;
    private long conflicts;

    public List<String> partitions() {
        return List.copyOf(partitions.keySet());
    }

    /** Returns a partition's parts, oldest first. The list is a live view, which the next entry may change. */
    public List<Part> parts(String partition) {
        return Collections.unmodifiableList(partitions.getOrDefault(partition, List.of()));
    }

    public List<Part> parts() {
        return partitions.values().stream().flatMap(List::stream).toList();
    }

    public DedupWindowBounds window(DedupWindowKind kind) {
        return windows.getOrDefault(kind, DedupWindowBounds.EMPTY);
    }

    public HeapDedupWindow heapWindow(DedupWindowKind kind) {
        return requireNonNullElseGet(heapWindows.get(kind), HeapDedupWindow::new);
    }

    public long duplicates() {
        return duplicates;
    }

    public long conflicts() {
        return conflicts;
    }

    public boolean hasPopulated(long viewVersion) {
        return populatedViews.contains(viewVersion);
    }

    void addPopulated(long viewVersion) {
        populatedViews.add(viewVersion);
    }

    void add(Part part) {
        List<Part> parts = partitions.computeIfAbsent(part.name().partition(), partition -> new ArrayList<>());
        int index = Collections.binarySearch(parts, part, Part.OLDEST_FIRST);
        parts.add(index < 0 ? -index - 1 : index, part);
    }

    Part remove(PartName name) {
        List<Part> parts = requireNonNull(partitions.get(name.partition()));
        // The search starts at the end, because most merges replace recent parts.
        int index = parts.size() - 1;
        while (!parts.get(index).name().equals(name)) {
            index--;
        }
        if (parts.size() == 1) {
            partitions.remove(name.partition());
        }
        return parts.remove(index);
    }

    List<Part> drop(String partition) {
        clearHeapIds(BlockIdFilter.wholePartition(partition));
        return requireNonNullElse(partitions.remove(partition), List.of());
    }

    void recordHeapIds(StateChange.RecordHeapIds record, long time) {
        HeapDedupWindow window = heapWindows.computeIfAbsent(record.window(), kind -> new HeapDedupWindow());
        record.ids().forEach(id -> window.add(id, time, record.limits()));
    }

    void clearHeapIds(BlockIdFilter filter) {
        heapWindows.values().forEach(window -> window.forget(filter.partition(), filter::matchesTime));
    }

    Map<DedupWindowKind, HeapDedupWindow> heapWindows() {
        return heapWindows;
    }

    void upgrade() {
        heapWindows.forEach((kind, window) -> windows.put(kind, DedupWindowBounds.holding(window.count())));
        heapWindows.clear();
    }

    void change(DedupWindowKind kind, UnaryOperator<DedupWindowBounds> change) {
        windows.put(kind, change.apply(window(kind)));
    }

    void count(long moreDuplicates, long moreConflicts) {
        duplicates += moreDuplicates;
        conflicts += moreConflicts;
    }

    void write(ByteWriter out, boolean isUpgraded) {
        out.writeList(parts(), part -> part.write(out));
        if (isUpgraded) {
            out.writeMap(windows, kind -> out.writeString(kind.name()), window -> window.write(out));
            out.writeList(populatedViews, out::writeVarUInt);
        } else {
            out.writeMap(heapWindows, kind -> out.writeString(kind.name()), window -> window.write(out));
        }
        out.writeVarUInt(duplicates);
        out.writeVarUInt(conflicts);
    }

    static TableState read(ByteReader in, boolean isUpgraded) {
        TableState table = new TableState();
        in.readList(() -> Part.read(in)).forEach(table::add);
        if (isUpgraded) {
            table.windows.putAll(
                    in.readMap(() -> in.readEnum(DedupWindowKind.class), () -> DedupWindowBounds.read(in)));
            table.populatedViews.addAll(in.readList(in::readVarUInt));
        } else {
            table.heapWindows.putAll(
                    in.readMap(() -> in.readEnum(DedupWindowKind.class), () -> HeapDedupWindow.read(in)));
        }
        table.count(in.readVarUInt(), in.readVarUInt());
        return table;
    }
}
