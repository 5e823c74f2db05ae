package io.shardgate.node.state;

import static java.util.stream.Collectors.toCollection;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.node.log.CommitLog;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.schema.DedupWindowKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * The state that results from applying a store's commit log. It does not depend on the clock, the schema or the disk,
 * so all replicas that have applied the same entries have the same state. Its invariants are:
 *
 * <ul>
 *   <li>A piece's rows, block IDs and sequence number enter in one entry, together with the rows of all views below its
 *       table, or not at all.
 *   <li>The commit times of a partition's parts do not overlap, so the parts are in the order of the inserts.
 *   <li>A committer's commit numbers rise, and none is committed once it is fenced. So a file whose commit is
 *       {@linkplain #isDecided decided} and which is not active is dead.
 * </ul>
 */
public final class StoreState {
    private static final int SNAPSHOT_VERSION = 2;
    private static final long IDLE_SOURCE_MICROS = TimeUnit.DAYS.toMicros(90);
    private static final TableState NO_TABLE = new TableState();

    private final Map<UUID, TableState> tables = new LinkedHashMap<>();
    /** Ordered by last use, so that the source which has been idle longest comes first. */
    private final Map<UUID, SourceProgress> sources = new LinkedHashMap<>();

    private final Map<Long, CommitterProgress> committers = new LinkedHashMap<>();
    private long position;
    private int lastChecksum;
    private long time;
    private long schemaVersion;
    private boolean isFormat2;
    private int epoch;
    private long epochTime;

    private record SourceProgress(AppliedSequences applied, long time) {}

    private record CommitterProgress(long committed, long decided) {
        static final CommitterProgress NONE = new CommitterProgress(0, 0);
    }

    /** Returns how many entries have been applied, which is the position of the next. */
    public long position() {
        return position;
    }

    /** Returns the time of the last entry, in microseconds. */
    public long time() {
        return time;
    }

    /** Returns the version of the newest schema under which any entry was decided. */
    public long schemaVersion() {
        return schemaVersion;
    }

    /** Whether format 2 has begun in this log, so that its block IDs are in the index. */
    public boolean isFormat2() {
        return isFormat2;
    }

    /** Returns the newest epoch of the shard weights that the log has recorded. */
    public int epoch() {
        return epoch;
    }

    /** Returns when the log recorded that epoch, in microseconds. */
    public long epochTime() {
        return epochTime;
    }

    /** Returns the dedup windows that have ever had an ID in the index. */
    public Map<DedupWindowKey, DedupWindowBounds> windows() {
        Map<DedupWindowKey, DedupWindowBounds> windows = new LinkedHashMap<>();
        tables.forEach((id, table) -> Arrays.stream(DedupWindowKind.values())
                .filter(kind -> table.window(kind).next() > 0)
                .forEach(kind -> windows.put(new DedupWindowKey(id, kind), table.window(kind))));
        return windows;
    }

    public Set<UUID> tableIds() {
        return Set.copyOf(tables.keySet());
    }

    public TableState table(UUID id) {
        return tables.getOrDefault(id, NO_TABLE);
    }

    /** Returns every part whose file the replicas must hold, whether queries read it or not. */
    public List<Part> parts() {
        return tables.values().stream()
                .flatMap(table -> table.allParts().stream())
                .toList();
    }

    /** Returns those of the parts that an open mutation has written. */
    public Set<Part> stagedParts() {
        return tables.values().stream()
                .flatMap(table -> table.mutations().stagedParts().stream())
                .collect(toCollection(LinkedHashSet::new));
    }

    public AppliedSequences appliedSequences(UUID source) {
        SourceProgress dated = sources.get(source);
        return dated == null ? AppliedSequences.NONE : dated.applied();
    }

    /** Returns the change that forgets the sources which have been idle for too long, if there are any. */
    public Optional<StateChange> expireIdleSources(long now) {
        long before = now - IDLE_SOURCE_MICROS;
        return sources.values().stream()
                .findFirst()
                .filter(idlest -> isFormat2 && idlest.time() < before)
                .map(idlest -> new StateChange.ForgetIdleSources(before));
    }

    /** Whether the commit that was to add this part has happened or never will. */
    public boolean isDecided(PartName name) {
        return name.commit() <= lastDecided(name.committer());
    }

    /**
     * Whether a committer can have given out this name by this position of the log. A committer starts with a fence and
     * has one commit open at a time, so any other name proves that the log was once longer.
     */
    public boolean mayHaveBegun(PartName name) {
        return lastDecided(name.committer()) > 0 && name.commit() <= lastDecided(name.committer()) + 1;
    }

    long lastDecided(long committer) {
        return committers.getOrDefault(committer, CommitterProgress.NONE).decided();
    }

    long lastCommitted(long committer) {
        return committers.getOrDefault(committer, CommitterProgress.NONE).committed();
    }

    int lastChecksum() {
        return lastChecksum;
    }

    /**
     * Returns the write that puts the next entry's block IDs in the index, if it has any. It must be called before the
     * entry is applied. The write itself may run later, and more than once.
     */
    Optional<Consumer<BlockIdIndex>> indexWritesOf(LogEntry entry) {
        List<Consumer<BlockIdIndex>> writes = new ArrayList<>(1);
        for (StateChange change : entry.changes()) {
            if (change instanceof StateChange.RecordIds record) {
                writes.add(ids ->
                        ids.append(record.window(), BlockIdChunk.split(record.first(), entry.time(), record.ids())));
            } else if (change instanceof StateChange.Upgrade) {
                tables.forEach((id, table) -> table.heapWindows()
                        .forEach((kind, window) -> writes.add(ids ->
                                window.forEachCommit(chunks -> ids.append(new DedupWindowKey(id, kind), chunks)))));
            }
        }
        return writes.isEmpty() ? Optional.empty() : Optional.of(ids -> writes.forEach(write -> write.accept(ids)));
    }

    void apply(LogEntry entry, int checksum, PartListener listener) {
        position++;
        lastChecksum = checksum;
        time = entry.time();
        schemaVersion = Math.max(schemaVersion, entry.schemaVersion());
        entry.changes().forEach(change -> apply(change, listener));
        if (!isFormat2) {
            // In format 1 every entry expires idle sources, as it does on a replica of the older release.
            forgetIdleSources(time - IDLE_SOURCE_MICROS);
        }
    }

    /** Tells the listener how the parts change when this state takes the place of an earlier one. */
    void succeed(StoreState earlier, PartListener listener) {
        Set<Part> staged = earlier.stagedParts();
        earlier.parts().stream().filter(part -> !staged.contains(part)).forEach(listener::removed);
        staged.forEach(listener::discarded);
        parts().forEach(listener::added);
        tables.forEach((id, table) -> {
            long until = table.mutations().mutatedUntil();
            if (until > earlier.table(id).mutations().mutatedUntil()) {
                listener.mutated(id, until);
            }
        });
    }

    private void forgetIdleSources(long before) {
        Iterator<SourceProgress> idlest = sources.values().iterator();
        while (idlest.hasNext() && idlest.next().time() < before) {
            idlest.remove();
        }
    }

    private void apply(StateChange change, PartListener listener) {
        if (change instanceof StateChange.Commit commit) {
            committers.put(commit.committer(), new CommitterProgress(commit.number(), commit.number()));
        } else if (change instanceof StateChange.Fence fence) {
            committers.put(
                    fence.committer(),
                    new CommitterProgress(
                            lastCommitted(fence.committer()),
                            Math.max(fence.number(), lastDecided(fence.committer()))));
        } else if (change instanceof StateChange.SetAppliedSequences set) {
            sources.remove(set.source());
            sources.put(set.source(), new SourceProgress(set.applied(), time));
        } else if (change instanceof StateChange.ForgetIdleSources forget) {
            forgetIdleSources(forget.before());
        } else if (change instanceof StateChange.AddPart add) {
            writable(add.part().name().table()).add(add.part());
            listener.added(add.part());
        } else if (change instanceof StateChange.RemovePart remove) {
            listener.removed(writable(remove.name().table()).remove(remove.name()));
        } else if (change instanceof PartitionChange partitionChange) {
            partitionChange.apply(writable(partitionChange.table()), listener);
        } else if (change instanceof MutationChange mutationChange) {
            mutationChange.apply(this, writable(mutationChange.table()), listener);
        } else if (change instanceof StateChange.RecordHeapIds record) {
            writable(record.table()).recordHeapIds(record, time);
        } else if (change instanceof StateChange.ClearHeapIds clear) {
            writable(clear.table()).clearHeapIds(clear.filter());
        } else if (change instanceof StateChange.Upgrade) {
            tables.values().forEach(TableState::upgrade);
            isFormat2 = true;
        } else if (change instanceof StateChange.RecordIds record) {
            change(record.window(), window -> window.plus(record.ids().size()));
        } else if (change instanceof StateChange.TrimWindow trim) {
            change(trim.window(), window -> window.from(trim.first(), trim.cleared(), trim.schemaVersion()));
        } else if (change instanceof StateChange.ClearIds clear) {
            change(clear.window(), window -> window.without(clear.filter(), clear.count()));
        } else if (change instanceof StateChange.EnterEpoch enter) {
            epoch = enter.epoch();
            epochTime = time;
        } else if (change instanceof StateChange.Populated populated) {
            writable(populated.source()).addPopulated(populated.viewVersion());
        } else if (change instanceof StateChange.SetTtlBounds set) {
            TableState table = writable(set.part().table());
            table.replace(set.part(), table.find(set.part()).orElseThrow().withTtlBounds(set.bounds()));
        } else if (change instanceof StateChange.CountDuplicates count) {
            writable(count.table()).count(count.duplicates(), count.conflicts(), count.rows());
        } else if (change instanceof StateChange.DropPartition drop) {
            writable(drop.table()).drop(drop.partition()).forEach(listener::removed);
        } else if (change instanceof StateChange.DropTable drop) {
            table(drop.table()).allParts().forEach(listener::removed);
            tables.remove(drop.table());
        }
    }

    private void change(DedupWindowKey window, UnaryOperator<DedupWindowBounds> change) {
        writable(window.table()).change(window.kind(), change);
    }

    private TableState writable(UUID id) {
        return tables.computeIfAbsent(id, absent -> new TableState());
    }

    /**
     * Serialises the state as {@code version:1 checksum:4} and then the fields in the order of {@link #write}. Version
     * 1 includes the block IDs, and version 2 only the bounds of their windows.
     */
    CommitLog.Snapshot snapshot() {
        ByteWriter out = new ByteWriter();
        out.writeByte(isFormat2 ? SNAPSHOT_VERSION : 1);
        out.writeWithChecksum(() -> write(out));
        return new CommitLog.Snapshot(position, out.toBytes());
    }

    private void write(ByteWriter out) {
        out.writeVarUInt(position);
        out.writeInt(lastChecksum);
        out.writeVarUInt(time);
        out.writeVarUInt(schemaVersion);
        out.writeMap(tables, out::writeUuid, table -> table.write(out, isFormat2));
        out.writeMap(sources, out::writeUuid, dated -> {
            dated.applied().write(out);
            out.writeVarUInt(dated.time());
        });
        out.writeMap(committers, out::writeLong, progress -> {
            out.writeVarUInt(progress.committed());
            out.writeVarUInt(progress.decided());
        });
        if (isFormat2) {
            out.writeVarUInt(epoch);
            out.writeVarUInt(epochTime);
        }
    }

    static StoreState of(CommitLog.Snapshot snapshot) {

        ByteReader in = new ByteReader("The snapshot at position " + snapshot.position(), snapshot.content());
        boolean isUpgraded = in.readVersion(SNAPSHOT_VERSION) > 1;
        in.verifyChecksum();
        StoreState state = new StoreState();
        state.position = in.readVarUInt();
        state.lastChecksum = in.readInt();
        state.time = in.readVarUInt();
        state.schemaVersion = in.readVarUInt();
        state.tables.putAll(in.readMap(in::readUuid, () -> TableState.read(in, isUpgraded)));
        state.sources.putAll(
                in.readMap(in::readUuid, () -> new SourceProgress(AppliedSequences.read(in), in.readVarUInt())));
        state.committers.putAll(
                in.readMap(in::readLong, () -> new CommitterProgress(in.readVarUInt(), in.readVarUInt())));
        if (isUpgraded) {
            state.isFormat2 = true;
            state.epoch = in.readVarUIntUpTo(Integer.MAX_VALUE);
            state.epochTime = in.readVarUInt();
        }
        return state;
    }
}
