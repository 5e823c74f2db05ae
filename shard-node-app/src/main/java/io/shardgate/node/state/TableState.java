package io.shardgate.node.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.schema.WindowKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** One table's active parts and dedup windows. */
public final class TableState {
    private final SortedMap<String, List<Part>> partitions = new TreeMap<>();
    private final Map<WindowKind, Window> windows = new EnumMap<>(WindowKind.class);

    /** Empty from format 2 on. */
    private final Map<WindowKind, HeapWindow> heapWindows = new EnumMap<>(WindowKind.class);

    private long duplicates;
    private long conflicts;

    public List<String> partitions() {
        return List.copyOf(partitions.keySet());
    }

    /** A partition's parts, oldest first. A view, which the next entry may change. */
    public List<Part> parts(String partition) {
        return Collections.unmodifiableList(partitions.getOrDefault(partition, List.of()));
    }

    public List<Part> parts() {
        return partitions.values().stream().flatMap(List::stream).toList();
    }

    public Window window(WindowKind kind) {
        return windows.getOrDefault(kind, Window.EMPTY);
    }

    public HeapWindow heapWindow(WindowKind kind) {
        return requireNonNullElseGet(heapWindows.get(kind), HeapWindow::new);
    }

    public long duplicates() {
        return duplicates;
    }

    public long conflicts() {
        return conflicts;
    }

    void add(Part part) {
        List<Part> parts = partitions.computeIfAbsent(part.name().partition(), partition -> new ArrayList<>());
        int place = Collections.binarySearch(parts, part, Part.OLDEST_FIRST);
        parts.add(place < 0 ? -place - 1 : place, part);
    }

    Part remove(PartName name) {
        List<Part> parts = requireNonNull(partitions.get(name.partition()));
        // From the end, where merges are busiest.
        int place = parts.size() - 1;
        while (!parts.get(place).name().equals(name)) {
            place--;
        }
        if (parts.size() == 1) {
            partitions.remove(name.partition());
        }
        return parts.remove(place);
    }

    List<Part> drop(String partition) {
        clearHeapIds(Clearing.ofAll(partition));
        return requireNonNullElse(partitions.remove(partition), List.of());
    }

    void recordHeapIds(Change.RecordHeapIds record, long time) {
        HeapWindow window = heapWindows.computeIfAbsent(record.window(), kind -> new HeapWindow());
        record.ids().forEach(id -> window.add(id, time, record.limits()));
    }

    void clearHeapIds(Clearing clearing) {
        heapWindows.values().forEach(window -> window.forget(clearing.partition(), clearing::coversTime));
    }

    Map<WindowKind, HeapWindow> heapWindows() {
        return heapWindows;
    }

    void upgrade() {
        heapWindows.forEach((kind, window) -> windows.put(kind, Window.holding(window.count())));
        heapWindows.clear();
    }

    void change(WindowKind kind, UnaryOperator<Window> change) {
        windows.put(kind, change.apply(window(kind)));
    }

    void count(long moreDuplicates, long moreConflicts) {
        duplicates += moreDuplicates;
        conflicts += moreConflicts;
    }

    void write(ByteWriter out, boolean isUpgraded) {
        out.writeAll(parts(), part -> part.write(out));
        if (isUpgraded) {
            out.writeMap(windows, kind -> out.writeString(kind.name()), window -> window.write(out));
        } else {
            out.writeMap(heapWindows, kind -> out.writeString(kind.name()), window -> window.write(out));
        }
        out.writeCount(duplicates);
        out.writeCount(conflicts);
    }

    static TableState read(ByteReader in, boolean isUpgraded) {
        TableState table = new TableState();
        in.readAll(() -> Part.read(in)).forEach(table::add);
        if (isUpgraded) {
            table.windows.putAll(in.readMap(() -> in.readName(WindowKind.class), () -> Window.read(in)));
        } else {
            table.heapWindows.putAll(in.readMap(() -> in.readName(WindowKind.class), () -> HeapWindow.read(in)));
        }
        table.count(in.readCount(), in.readCount());
        return table;
    }
}
