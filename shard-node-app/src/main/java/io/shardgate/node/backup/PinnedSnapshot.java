package io.shardgate.node.backup;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupSource;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.concurrent.Deadline;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.DurableFiles;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.DedupWindowBounds;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.DetachedPartHandover;
import io.shardgate.node.store.Population;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * The files that some tables had at one position of a log. Until it is closed, no merge, mutation or drop deletes its
 * parts. Its block IDs are copied to scratch files at once, because their windows move on.
 */
final class PinnedSnapshot implements AutoCloseable {
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(30);

    private final TableStore store;
    private final Map<String, Part> parts = new HashMap<>();
    private final Map<String, Path> idFiles = new HashMap<>();
    private final List<BackupFile> files = new ArrayList<>();
    private final Map<DedupWindowKey, DedupWindowBounds> windows = new LinkedHashMap<>();
    private final Map<UUID, Long> marks = new HashMap<>();
    private final Path folder;
    private final long position;
    private final long time;
    private final long schemaVersion;
    private final LocalParts.Pin pin;

    /** Runs under the state's monitor, so that no entry is applied between the reading and the pinning. */
    private PinnedSnapshot(TableStore store, StoreState state, BackupSource.PinRequest request, Path folder) {
        this.store = store;
        this.folder = folder;
        position = state.position();
        time = state.time();
        schemaVersion = state.schemaVersion();
        for (UUID id : request.tables()) {
            TableState table = state.table(id);
            table.parts().forEach(part -> add(part, BackupFile.Kind.PART));
            table.detached().parts().forEach(part -> add(part, BackupFile.Kind.DETACHED_PART));
            for (DedupWindowKind kind : DedupWindowKind.values()) {
                if (table.window(kind).size() > 0) {
                    windows.put(new DedupWindowKey(id, kind), table.window(kind));
                }
            }
        }
        request.sources()
                .forEach(source ->
                        marks.put(source, state.appliedSequences(source).end()));
        marks.values().removeIf(mark -> mark == 0);
        pin = store.localParts().pin(parts.values().stream().map(Part::name).toList());
    }

    /** @param folder a folder of its own for the scratch files, which need not exist */
    static PinnedSnapshot take(TableStore store, BackupSource.PinRequest request, Path folder) throws IOException {
        Schema schema = store.cluster().schemaAtLeast(request.schemaVersion());
        store.catchUp();
        // An empty log is left empty, because it may be a lost one that is still to be restored.
        if (store.stateMachine().read(StoreState::position) > 0) {
            store.upgradeIfDue();
            DetachedPartHandover.run(store);
        }
        PinnedSnapshot snapshot = store.stateMachine().read(state -> {
            checkSettled(state, schema, Set.copyOf(request.tables()));
            return new PinnedSnapshot(store, state, request, folder);
        });
        try {
            snapshot.copyBlockIds();
            snapshot.awaitParts();
            return snapshot;
        } catch (IOException | RuntimeException failure) {
            snapshot.close();
            throw failure;
        }
    }

    StoreSnapshot describe(int shard, String replica, boolean replicated) {
        return new StoreSnapshot(shard, replica, replicated, position, time, schemaVersion, files, marks);
    }

    /** Opens a file by its path in the backup, if it is one of this snapshot's. */
    Optional<InputStream> open(String path) throws IOException {
        Part part = parts.get(path);
        if (part != null && !store.files().verify(part)) {
            throw ErrorCode.UNFINISHED.exception(
                    "The part " + part.name() + " is damaged on this replica, which has set it aside");
        }
        Path file = part == null ? idFiles.get(path) : store.files().folder().pathOf(part.name());
        return file == null ? Optional.empty() : Optional.of(Files.newInputStream(file));
    }

    @Override
    public void close() throws IOException {
        pin.close();
        DurableFiles.deleteTree(folder);
    }

    /** A restored table would keep only the half of such a change that some shards had made. */
    private static void checkSettled(StoreState state, Schema schema, Set<UUID> tables) {
        for (UUID table : tables) {
            if (state.table(table).mutations().isOpen()) {
                throw ErrorCode.UNFINISHED.exception("A mutation of "
                        + schema.findLocal(table)
                                .map(found -> found.name().toString())
                                .orElse("a detached table")
                        + " is under way. system.mutations shows it, and KILL MUTATION ends it");
            }
        }
        for (Population population : Population.allIn(schema)) {
            if (tables.contains(population.source().id()) && population.isPendingIn(state)) {
                throw ErrorCode.UNFINISHED.exception(
                        "The view " + population.view().name() + " is still being populated");
            }
        }
    }

    private void add(Part part, BackupFile.Kind kind) {
        BackupFile file = FileDescriptors.fileOf(part, kind);
        files.add(file);
        parts.put(file.path(), part);
    }

    private void copyBlockIds() throws IOException {
        BlockIdIndex index = store.stateMachine().blockIdIndex();
        for (Map.Entry<DedupWindowKey, DedupWindowBounds> each : windows.entrySet()) {
            DedupWindowKey key = each.getKey();
            DedupWindowBounds window = each.getValue();
            if (index.firstMissing(key, window.first()) < window.next()) {
                throw ErrorCode.UNFINISHED.exception(
                        "This replica lacks block IDs. If no peer has them, run SYSTEM RESTORE REPLICA");
            }
            Path path = Files.createDirectories(folder).resolve(key.table() + "-" + key.kind());
            String name = key.kind().name().toLowerCase(Locale.ROOT) + "_" + store.dataFolderId();
            BackupFile file = BlockIdFile.write(path, name, key, window, index);
            files.add(file);
            idFiles.put(file.path(), path);
        }
    }

    private void awaitParts() {
        List<Part> wanted = List.copyOf(parts.values());
        store.localParts()
                .awaitFetched(wanted, Deadline.after(store.peers().liveCount() == 0 ? Duration.ZERO : FETCH_TIMEOUT));
        long lacking = wanted.stream()
                .filter(part -> !store.localParts().has(part.name()))
                .count();
        if (lacking > 0) {
            throw ErrorCode.UNFINISHED.exception("This replica lacks " + lacking
                    + " parts. If no replica has them any more, SYSTEM RESTORE REPLICA gives them up");
        }
    }
}
