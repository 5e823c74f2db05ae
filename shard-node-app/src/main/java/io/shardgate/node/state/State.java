package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.IdChunk;
import io.shardgate.dedup.IdIndex;
import io.shardgate.dedup.WindowKey;
import io.shardgate.node.log.Log;
import io.shardgate.schema.WindowKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * What the entries of a log amount to. It depends on nothing else, neither clock nor schema nor disk, so every replica
 * that has applied the same entries has the same state. Its invariants:
 *
 * <ul>
 *   <li>A piece's rows, block IDs and mark enter in one entry, with the rows of all views below it, or not at all.
 *   <li>The spans of a partition's parts do not overlap, so their order is that of the inserts.
 *   <li>A writer's commit numbers rise, and none is committed once it is fenced. So a file whose commit is
 *       {@linkplain #isDecided decided} and which is not active is dead.
 * </ul>
 */
public final class State {
    private static final int SNAPSHOT_VERSION = 2;
    private static final long MARK_LIFE_MICROS = TimeUnit.DAYS.toMicros(90);
    private static final TableState NO_TABLE = new TableState();

    private final Map<UUID, TableState> tables = new LinkedHashMap<>();
    /** The one idle for longest first. */
    private final Map<UUID, DatedMark> marks = new LinkedHashMap<>();

    private final Map<Long, Progress> writers = new LinkedHashMap<>();
    private long position;
    private int lastChecksum;
    private long time;
    private long schemaVersion;
    private boolean isUpgraded;
    private int epoch;
    private long epochTime;

    private record DatedMark(Mark mark, long time) {}

    private record Progress(long committed, long decided) {
        static final Progress NONE = new Progress(0, 0);
    }

    /** How many entries have been applied. */
    public long position() {
        return position;
    }

    /** The last entry's, in microseconds. */
    public long time() {
        return time;
    }

    /** The newest schema that any entry was decided under. */
    public long schemaVersion() {
        return schemaVersion;
    }

    /** Whether format 2 has begun in this log, so that its block IDs are in the index. */
    public boolean isUpgraded() {
        return isUpgraded;
    }

    /** The newest epoch of the shard weights that the log has heard of. */
    public int epoch() {
        return epoch;
    }

    /** When it heard of it, in microseconds. */
    public long epochTime() {
        return epochTime;
    }

    /** The windows that have ever had an ID in the index. */
    public Map<WindowKey, Window> windows() {
        Map<WindowKey, Window> windows = new LinkedHashMap<>();
        tables.forEach((id, table) -> Arrays.stream(WindowKind.values())
                .filter(kind -> table.window(kind).next() > 0)
                .forEach(kind -> windows.put(new WindowKey(id, kind), table.window(kind))));
        return windows;
    }

    public Set<UUID> tableIds() {
        return Set.copyOf(tables.keySet());
    }

    public TableState table(UUID id) {
        return tables.getOrDefault(id, NO_TABLE);
    }

    public List<Part> parts() {
        return tables.values().stream().flatMap(table -> table.parts().stream()).toList();
    }

    public Mark mark(UUID source) {
        DatedMark dated = marks.get(source);
        return dated == null ? Mark.NONE : dated.mark();
    }

    /** The change that lets go of the marks whose sources have been silent for too long, if there are any. */
    public Optional<Change> expireMarks(long now) {
        long before = now - MARK_LIFE_MICROS;
        return marks.values().stream()
                .findFirst()
                .filter(idlest -> isUpgraded && idlest.time() < before)
                .map(idlest -> new Change.ForgetMarks(before));
    }

    /** Whether the commit that was to add this part has happened or never will. */
    public boolean isDecided(PartName name) {
        return name.commit() <= lastDecided(name.writer());
    }

    /** Whether a writer can have named a part so by now. It starts with a fence, and has one commit open at a time. */
    public boolean mayHaveBegun(PartName name) {
        return lastDecided(name.writer()) > 0 && name.commit() <= lastDecided(name.writer()) + 1;
    }

    long lastDecided(long writer) {
        return writers.getOrDefault(writer, Progress.NONE).decided();
    }

    long lastCommitted(long writer) {
        return writers.getOrDefault(writer, Progress.NONE).committed();
    }

    int lastChecksum() {
        return lastChecksum;
    }

    /** What puts the IDs that the next entry adds in the index, if it adds any. It can be run later, and again. */
    Optional<Consumer<IdIndex>> indexing(Entry entry) {
        List<Consumer<IdIndex>> writes = new ArrayList<>(1);
        for (Change change : entry.changes()) {
            if (change instanceof Change.RecordIds record) {
                writes.add(
                        ids -> ids.append(record.window(), IdChunk.split(record.first(), entry.time(), record.ids())));
            } else if (change instanceof Change.Upgrade) {
                tables.forEach((id, table) -> table.heapWindows()
                        .forEach((kind, window) -> writes.add(
                                ids -> window.forEachCommit(chunks -> ids.append(new WindowKey(id, kind), chunks)))));
            }
        }
        return writes.isEmpty() ? Optional.empty() : Optional.of(ids -> writes.forEach(write -> write.accept(ids)));
    }

    void apply(Entry entry, int checksum, PartListener listener) {
        position++;
        lastChecksum = checksum;
        time = entry.time();
        schemaVersion = Math.max(schemaVersion, entry.schemaVersion());
        entry.changes().forEach(change -> apply(change, listener));
        if (!isUpgraded) {
            // Replicas of the older release do this with the same entries.
            forgetMarks(time - MARK_LIFE_MICROS);
        }
    }

    private void forgetMarks(long before) {
        Iterator<DatedMark> idlest = marks.values().iterator();
        while (idlest.hasNext() && idlest.next().time() < before) {
            idlest.remove();
        }
    }

    private void apply(Change change, PartListener listener) {
        if (change instanceof Change.Commit commit) {
            writers.put(commit.writer(), new Progress(commit.number(), commit.number()));
        } else if (change instanceof Change.Fence fence) {
            writers.put(
                    fence.writer(),
                    new Progress(lastCommitted(fence.writer()), Math.max(fence.number(), lastDecided(fence.writer()))));
        } else if (change instanceof Change.SetMark set) {
            marks.remove(set.source());
            marks.put(set.source(), new DatedMark(set.mark(), time));
        } else if (change instanceof Change.ForgetMarks forget) {
            forgetMarks(forget.before());
        } else if (change instanceof Change.AddPart add) {
            writable(add.part().name().table()).add(add.part());
            listener.added(add.part());
        } else if (change instanceof Change.RemovePart remove) {
            listener.removed(writable(remove.name().table()).remove(remove.name()));
        } else if (change instanceof Change.RecordHeapIds record) {
            writable(record.table()).recordHeapIds(record, time);
        } else if (change instanceof Change.ClearHeapIds clear) {
            writable(clear.table()).clearHeapIds(clear.clearing());
        } else if (change instanceof Change.Upgrade) {
            tables.values().forEach(TableState::upgrade);
            isUpgraded = true;
        } else if (change instanceof Change.RecordIds record) {
            change(record.window(), window -> window.plus(record.ids().size()));
        } else if (change instanceof Change.TrimWindow trim) {
            change(trim.window(), window -> window.from(trim.first(), trim.cleared(), trim.schemaVersion()));
        } else if (change instanceof Change.ClearIds clear) {
            change(clear.window(), window -> window.without(clear.clearing(), clear.count()));
        } else if (change instanceof Change.EnterEpoch enter) {
            epoch = enter.epoch();
            epochTime = time;
        } else if (change instanceof Change.CountDuplicates count) {
            writable(count.table()).count(count.duplicates(), count.conflicts());
        } else if (change instanceof Change.DropPartition drop) {
            writable(drop.table()).drop(drop.partition()).forEach(listener::removed);
        } else if (change instanceof Change.DropTable drop) {
            table(drop.table()).parts().forEach(listener::removed);
            tables.remove(drop.table());
        }
    }

    private void change(WindowKey window, UnaryOperator<Window> change) {
        writable(window.table()).change(window.kind(), change);
    }

    private TableState writable(UUID id) {
        return tables.computeIfAbsent(id, absent -> new TableState());
    }

    /** It is {@code version:1 checksum:4} and then the fields, in the order below. Version 1 has the IDs themselves. */
    Log.Snapshot snapshot() {
        ByteWriter out = new ByteWriter();
        out.writeByte(isUpgraded ? SNAPSHOT_VERSION : 1);
        out.writeChecked(() -> write(out));
        return new Log.Snapshot(position, out.toBytes());
    }

    private void write(ByteWriter out) {
        out.writeCount(position);
        out.writeInt(lastChecksum);
        out.writeCount(time);
        out.writeCount(schemaVersion);
        out.writeMap(tables, out::writeUuid, table -> table.write(out, isUpgraded));
        out.writeMap(marks, out::writeUuid, dated -> {
            dated.mark().write(out);
            out.writeCount(dated.time());
        });
        out.writeMap(writers, out::writeLong, progress -> {
            out.writeCount(progress.committed());
            out.writeCount(progress.decided());
        });
        if (isUpgraded) {
            out.writeCount(epoch);
            out.writeCount(epochTime);
        }
    }

    static State of(Log.Snapshot snapshot) {

        ByteReader in = new ByteReader("The snapshot at position " + snapshot.position(), snapshot.content());
        boolean isUpgraded = in.readVersion(SNAPSHOT_VERSION) > 1;
        in.checkRest();
        State state = new State();
        state.position = in.readCount();
        state.lastChecksum = in.readInt();
        state.time = in.readCount();
        state.schemaVersion = in.readCount();
        state.tables.putAll(in.readMap(in::readUuid, () -> TableState.read(in, isUpgraded)));
        state.marks.putAll(in.readMap(in::readUuid, () -> new DatedMark(Mark.read(in), in.readCount())));
        state.writers.putAll(in.readMap(in::readLong, () -> new Progress(in.readCount(), in.readCount())));
        if (isUpgraded) {
            state.isUpgraded = true;
            state.epoch = in.readCountUpTo(Integer.MAX_VALUE);
            state.epochTime = in.readCount();
        }
        return state;
    }
}
