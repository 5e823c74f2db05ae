package io.shardgate.node.backup;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.StoreRestore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.node.state.AppendResult;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartAttributes;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.PartOrigin;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * Fills the hidden tables of a restore in one log. The log itself is the only record of the progress, so any replica
 * can go on after any failure:
 *
 * <ul>
 *   <li>A part keeps its commit times, and nothing merges a hidden table. So the state shows which parts it has.
 *   <li>Block IDs are recorded in the order of their file, so a window's size says how many are done.
 *   <li>Each entry is decided under a schema in which its table is still hidden. So a slow run cannot add anything to
 *       a table that a faster one has completed.
 * </ul>
 *
 * <p>The files do not pass through views, whose targets have their own files.
 */
final class StoreRestorer {
    private static final Duration TURN_TIMEOUT = Duration.ofMinutes(1);

    /** The gateway asks again after this, so a replica that fetches for longer holds no request open. */
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(30);

    private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

    private final TableStore store;
    private final FencedCommitter committer;
    private final Path scratch;
    private boolean isBusy;

    /** Identifies a part under whatever name a committer has given it. */
    private record PartKey(UUID table, BackupFile.Kind kind, String partition, long firstTime, int checksum) {
        static PartKey of(UUID table, BackupFile.Kind kind, Part part) {
            return new PartKey(
                    table, kind, part.name().partition(), part.commitTimes().first(), part.checksum());
        }
    }

    StoreRestorer(TableStore store, Path scratch) {
        this.store = store;
        this.scratch = scratch;
        committer = store.newCommitter("restores");
    }

    StoreRestore remainderOf(StoreRestore restore) {
        store.cluster().schemaAtLeast(restore.schemaVersion());
        store.catchUp();
        Set<PartKey> present = new HashSet<>();
        for (UUID table : tablesOf(restore)) {
            for (BackupFile.Kind kind : List.of(BackupFile.Kind.PART, BackupFile.Kind.DETACHED_PART)) {
                store.stateMachine()
                        .read(state -> kind == BackupFile.Kind.PART
                                ? state.table(table).parts()
                                : state.table(table).detached().parts())
                        .forEach(part -> present.add(PartKey.of(table, kind, part)));
            }
        }
        return restore.withFiles(restore.files().stream()
                .filter(file -> file.kind() == BackupFile.Kind.BLOCK_IDS
                        ? store.stateMachine().read(state -> recordedIn(state, windowOf(restore, file))) < file.count()
                        : !present.contains(keyOf(restore, file)))
                .toList());
    }

    void receive(StoreRestore restore, BackupFile file, InputStream content) throws IOException {
        checkHidden(
                store.cluster().schemaAtLeast(restore.schemaVersion()),
                restore.id().newIdOf(file.table()));
        store.checkWritable();
        store.upgradeIfDue();
        if (file.kind() == BackupFile.Kind.BLOCK_IDS) {
            receiveBlockIds(restore, file, content);
            return;
        }
        synchronized (this) {
            if (!Deadline.after(TURN_TIMEOUT).await(this, () -> !isBusy)) {
                throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception(
                        "This replica is still receiving another part of a restore");
            }
            isBusy = true;
        }
        try {
            receivePart(restore, file, content);
        } finally {
            synchronized (this) {
                isBusy = false;
                notifyAll();
            }
        }
    }

    void complete(StoreRestore restore) {
        int missing = remainderOf(restore).files().size();
        if (missing > 0) {
            throw ErrorCode.UNFINISHED.exception(missing + " files of the backup have not arrived");
        }
        store.upgradeIfDue();
        store.appendChanges(state -> closingChanges(restore, state));
        for (UUID table : tablesOf(restore)) {
            List<Part> parts =
                    store.stateMachine().read(state -> state.table(table).allParts());
            if (!store.localParts().awaitFetched(parts, Deadline.after(FETCH_TIMEOUT))) {
                throw ErrorCode.UNFINISHED.exception("This replica has "
                        + parts.stream()
                                .filter(part -> !store.localParts().has(part.name()))
                                .count()
                        + " restored parts still to fetch");
            }
        }
    }

    private void receivePart(StoreRestore restore, BackupFile file, InputStream content) throws IOException {
        Part saved = shifted(restore, file);
        PartKey key = keyOf(restore, file);
        store.files().folder().checkRoomFor(saved.bytes());
        committer.begin();
        Part part = renamed(
                saved,
                committer.newPartName(key.table(), key.partition(), saved.name().level()));
        store.files().receive(part, out -> file.copyChecked(content, out));
        store.files().publishReceived(List.of(part));
        AppendResult result;
        try {
            result = committer.commit((state, now) -> entryAdding(part, key, state, now));
        } catch (ShardgateException notAppended) {
            store.files().discard(part);
            throw notAppended;
        }
        if (result == AppendResult.Known.DECLINED) {
            store.files().discard(part);
        } else if (result instanceof AppendResult.Unknown unknown) {
            throw unknown.reason();
        }
    }

    private Optional<LogEntry> entryAdding(Part part, PartKey key, StoreState state, long now) {
        Schema schema = store.schemaFor(state);
        checkHidden(schema, key.table());
        TableState table = state.table(key.table());
        boolean isActive = key.kind() == BackupFile.Kind.PART;
        List<Part> others =
                isActive ? table.parts(key.partition()) : table.detached().parts(key.partition());
        if (others.stream()
                .anyMatch(other -> PartKey.of(key.table(), key.kind(), other).equals(key))) {
            return Optional.empty();
        }
        StateChange change = isActive ? new StateChange.AddPart(part) : new PartitionChange.AddDetached(part);
        // Every later insert must be newer than the part, even if this node's clock is a little behind the gateway's.
        return Optional.of(
                new LogEntry(Math.max(now, part.commitTimes().last() + 1), schema.version(), List.of(change)));
    }

    /** The file is checked as a whole before any of its IDs is recorded, because a wrong ID could drop an insert. */
    private void receiveBlockIds(StoreRestore restore, BackupFile file, InputStream content) throws IOException {
        DedupWindowKey window = windowOf(restore, file);
        long trimmedAt = FileDescriptors.windowOf(file).schemaVersion();
        Path copy = scratch.resolve("restore-" + TimeAndRandom.current().newId());
        try {
            DurableFiles.createUnsynced(copy, out -> file.copyChecked(content, out));
            try (InputStream in = Files.newInputStream(copy)) {
                long first = 0;
                for (List<BlockId> page = BlockIdFile.readPage(in); !page.isEmpty(); page = BlockIdFile.readPage(in)) {
                    record(new StateChange.RecordIds(window, first, page), trimmedAt);
                    first += page.size();
                }
            }
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    private void record(StateChange.RecordIds page, long trimmedAt) {
        store.appendChanges(state -> {
            checkHidden(store.schemaFor(state), page.window().table());
            return recordedIn(state, page.window()) == page.first()
                    ? List.of(page, new StateChange.TrimWindow(page.window(), 0, 0, trimmedAt))
                    : List.of();
        });
    }

    private static List<StateChange> closingChanges(StoreRestore restore, StoreState state) {
        List<StateChange> changes = new ArrayList<>();
        restore.marks().forEach((old, mark) -> {
            UUID source = restore.id().newIdOf(old);
            if (state.appliedSequences(source).end() < mark) {
                changes.add(new StateChange.SetAppliedSequences(source, AppliedSequences.NONE.with(0, mark)));
            }
        });
        // IDs that are newer than the log's epoch count as that epoch's, and the restored ones may be of earlier
        // epochs.
        if (state.epoch() > 0) {
            changes.add(new StateChange.EnterEpoch(state.epoch()));
        }
        return changes;
    }

    private static void checkHidden(Schema schema, UUID table) {
        if (!schema.isBeingRestored(table)) {
            throw ErrorCode.ABORTED.exception("The restore has been completed, abandoned or replaced by another run");
        }
    }

    private static Part shifted(StoreRestore restore, BackupFile file) {
        Part part = FileDescriptors.partOf(file);
        CommitTimeRange times = part.commitTimes();
        // Such a part would take the log's time or the schema's version with it, for all the shard's tables.
        if (TimeUnit.MICROSECONDS.toMillis(times.last() - restore.shiftMicros())
                        > restore.id().startMillis() + CLOCK_SLACK.toMillis()
                || part.schemaVersion() > restore.schemaVersion()) {
            throw ErrorCode.CORRUPTED_DATA.exception("The part " + file.path() + " is newer than its backup");
        }
        return part.withCommitTimes(
                new CommitTimeRange(times.first() - restore.shiftMicros(), times.last() - restore.shiftMicros()));
    }

    /** The part to whose file it was once linked is not in this log, and its TTL bounds are worked out anew. */
    private static Part renamed(Part part, PartName name) {
        PartAttributes attributes = part.attributes().withTtl(null);
        PartOrigin origin = attributes.origin();
        return new Part(
                name,
                part.rows(),
                part.bytes(),
                part.heapBytes(),
                part.checksum(),
                part.schemaVersion(),
                part.commitTimes(),
                origin == null
                        ? attributes
                        : attributes.withOrigin(new PartOrigin(origin.layout(), origin.columnIds(), null)));
    }

    private static PartKey keyOf(StoreRestore restore, BackupFile file) {
        return PartKey.of(restore.id().newIdOf(file.table()), file.kind(), shifted(restore, file));
    }

    private static DedupWindowKey windowOf(StoreRestore restore, BackupFile file) {
        return new DedupWindowKey(
                restore.id().newIdOf(file.table()),
                FileDescriptors.windowOf(file).kind());
    }

    private static long recordedIn(StoreState state, DedupWindowKey window) {
        return state.table(window.table()).window(window.kind()).next();
    }

    private static List<UUID> tablesOf(StoreRestore restore) {
        return restore.files().stream()
                .map(BackupFile::table)
                .distinct()
                .map(restore.id()::newIdOf)
                .toList();
    }
}
