package io.shardgate.node.state;

import static java.util.Objects.requireNonNullElseGet;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.schema.DedupWindowKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One table's share of the {@link StoreState}: its parts, dedup windows and counts of duplicates. */
public final class TableState {
    private final PartsByPartition active = new PartsByPartition();
    private final PartsByPartition detached = new PartsByPartition();

    /** The parts that are being adopted, in the order in which they came. */
    private final List<Part> incoming = new ArrayList<>();

    private final Map<DedupWindowKind, DedupWindowBounds> windows = new EnumMap<>(DedupWindowKind.class);

    /** The windows of format 1. There are none once format 2 has begun. */
    private final Map<DedupWindowKind, HeapDedupWindow> heapWindows = new EnumMap<>(DedupWindowKind.class);

    /** The schema versions that created those views which have been populated from this table. */
    private final SortedSet<Long> populatedViews = new TreeSet<>();

    private final TableMutations mutations = new TableMutations();
    private final PartitionReceipts receipts = new PartitionReceipts();
    private final RecentClears clears = new RecentClears();

    private long duplicates;
    private long duplicateRows;
    private long conflicts;

    public List<String> partitions() {
        return active.partitions();
    }

    /** Returns a partition's active parts, oldest first. The list is a live view, which the next entry may change. */
    public List<Part> parts(String partition) {
        return active.parts(partition);
    }

    /** Returns the active parts, which are those that queries read. */
    public List<Part> parts() {
        return active.parts();
    }

    /** Returns the detached parts. They are replicated and mutated like the others, but not read or merged. */
    public PartsByPartition detached() {
        return detached;
    }

    public List<Part> incoming() {
        return Collections.unmodifiableList(incoming);
    }

    public List<Part> incomingFrom(long committer) {
        return incoming.stream()
                .filter(part -> part.name().committer() == committer)
                .toList();
    }

    /** Returns every part whose file the replicas must hold. */
    public List<Part> allParts() {
        return Stream.of(parts(), detached.parts(), incoming, mutations.stagedParts())
                .flatMap(List::stream)
                .toList();
    }

    /** Finds an active or detached part. */
    public Optional<Part> find(PartName name) {
        return active.find(name).or(() -> detached.find(name));
    }

    public PartitionReceipts receipts() {
        return receipts;
    }

    public RecentClears clears() {
        return clears;
    }

    public TableMutations mutations() {
        return mutations;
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

    public long duplicateRows() {
        return duplicateRows;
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
        active.add(part);
    }

    /** Removes a part, whether it is active, detached or incoming. */
    Part remove(PartName name) {
        return active.remove(name)
                .or(() -> detached.remove(name))
                .or(() -> removeIncoming(name))
                .orElseThrow();
    }

    /** Puts a rewritten part in the place of an active or detached one, with that one's commit times, and returns it. */
    Part replace(PartName name, Part rewritten) {
        PartsByPartition place = active.find(name).isPresent() ? active : detached;
        Part placed = rewritten.withCommitTimes(place.remove(name).orElseThrow().commitTimes());
        place.add(placed);
        return placed;
    }

    List<Part> drop(String partition) {
        clearHeapIds(BlockIdFilter.wholePartition(partition));
        return removeUntil(partition, Long.MAX_VALUE);
    }

    List<Part> removeUntil(String partition, long time) {
        receipts.rowsRemoved(partition, time);
        return active.removeUntil(partition, time);
    }

    void addIncoming(Part part) {
        incoming.add(part);
    }

    List<Part> takeIncoming(long committer) {
        List<Part> taken = incomingFrom(committer);
        incoming.removeIf(part -> part.name().committer() == committer);
        return taken;
    }

    private Optional<Part> removeIncoming(PartName name) {
        Optional<Part> found =
                incoming.stream().filter(part -> part.name().equals(name)).findFirst();
        found.ifPresent(incoming::remove);
        return found;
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

    void count(long moreDuplicates, long moreConflicts, long moreRows) {
        duplicates += moreDuplicates;
        conflicts += moreConflicts;
        duplicateRows += moreRows;
    }

    void write(ByteWriter out, boolean isUpgraded) {
        if (isUpgraded) {
            out.writeList(parts(), part -> part.write(out));
            out.writeList(detached.parts(), part -> part.write(out));
            out.writeList(incoming, part -> part.write(out));
            out.writeMap(windows, kind -> out.writeString(kind.name()), window -> window.write(out));
            out.writeList(populatedViews, out::writeVarUInt);
            mutations.write(out);
            receipts.write(out);
            clears.write(out);
        } else {
            out.writeList(parts(), part -> part.writeFormat1(out));
            out.writeMap(heapWindows, kind -> out.writeString(kind.name()), window -> window.write(out));
        }
        out.writeVarUInt(duplicates);
        out.writeVarUInt(conflicts);
        if (isUpgraded) {
            out.writeVarUInt(duplicateRows);
        }
    }

    static TableState read(ByteReader in, boolean isUpgraded) {
        TableState table = new TableState();
        if (isUpgraded) {
            in.readList(() -> Part.read(in)).forEach(table::add);
            in.readList(() -> Part.read(in)).forEach(table.detached::add);
            table.incoming.addAll(in.readList(() -> Part.read(in)));
            table.windows.putAll(
                    in.readMap(() -> in.readEnum(DedupWindowKind.class), () -> DedupWindowBounds.read(in)));
            table.populatedViews.addAll(in.readList(in::readVarUInt));
            table.mutations.read(in);
            table.receipts.read(in);
            table.clears.read(in);
        } else {
            in.readList(() -> Part.readFormat1(in)).forEach(table::add);
            table.heapWindows.putAll(
                    in.readMap(() -> in.readEnum(DedupWindowKind.class), () -> HeapDedupWindow.read(in)));
        }
        table.count(in.readVarUInt(), in.readVarUInt(), isUpgraded ? in.readVarUInt() : 0);
        return table;
    }
}
