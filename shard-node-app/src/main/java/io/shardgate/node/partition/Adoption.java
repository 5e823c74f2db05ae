package io.shardgate.node.partition;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.shardgate.binary.ByteWriter;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.AppendResult;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds files to one table as parts.
 *
 * <ol>
 *   <li>Each file gets a name in the table's folder, and is synced. A crash leaves only files that the log proves dead.
 *   <li>If the parts do not fit one log entry, earlier entries add most of them as <i>incoming</i> parts, which nothing
 *       reads. After a crash, the store's maintenance discards those.
 *   <li>One entry adds the rest and makes all of them active. The other replicas then link or fetch the files.
 * </ol>
 *
 * <p>The last entry is declined if the state has changed under it. The next try keeps the files that it still needs,
 * so it is quick enough to win against merges.
 */
final class Adoption implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Adoption.class);

    private final TableStore store;
    private final FencedCommitter committer;
    private final UUID table;
    private final int bytesPerEntry;
    private final Runnable onClose;

    /** The new parts that no entry has listed, by the names of the parts that they were made from. */
    private final Map<PartName, Part> uncommitted = new LinkedHashMap<>();

    /** Those of them that are neither synced nor on their way to the peers. */
    private final List<Part> unsynced = new ArrayList<>();

    private long preparedUnder = -1;

    /** How many parts the entries of this try have added as incoming ones. */
    private int incoming;

    /** Decides what else the entry does that makes the parts visible. It may be asked more than once. */
    @FunctionalInterface
    interface Decision {
        /** Returns the changes that come before the parts are added, or nothing to decline. */
        Optional<List<StateChange>> decide(StoreState state);
    }

    Adoption(TableStore store, FencedCommitter committer, UUID table, int bytesPerEntry, Runnable onClose) {
        this.store = store;
        this.committer = committer;
        this.table = table;
        this.bytesPerEntry = bytesPerEntry;
        this.onClose = onClose;
    }

    /** Returns false if the decision declined, or if the log has gone on to a newer schema. */
    boolean tryCommit(Schema schema, List<AdoptableFile> files, Decision alongside) throws IOException {
        store.checkWritable();
        LocalTable target = schema.localById(table);
        committer.begin();
        boolean isFenced = store.stateMachine()
                .read(state -> uncommitted.values().stream().anyMatch(part -> state.isDecided(part.name())));
        keepOnly(schema.version() == preparedUnder && incoming == 0 && !isFenced ? files : List.of());
        preparedUnder = schema.version();
        incoming = 0;
        PartLinker linker = new PartLinker(store.files(), schema, target);
        List<Part> batch = new ArrayList<>();
        ByteWriter described = new ByteWriter();
        for (AdoptableFile file : files) {
            if (described.size() >= bytesPerEntry) {
                if (!append(schema, batch, state -> Optional.of(List.of()), false)) {
                    return false;
                }
                batch.clear();
                described.clear();
                committer.begin();
            }
            Part part = prepare(file, linker);
            batch.add(part);
            part.write(described);
        }
        return append(schema, batch, alongside, true);
    }

    @Override
    public void close() throws IOException {
        try {
            boolean hasPushed = uncommitted.values().stream()
                    .anyMatch(part -> part.sameFileAs().isEmpty());
            keepOnly(List.of());
            if (hasPushed) {
                committer.abandon();
            }
            if (!store.stateMachine()
                    .read(state ->
                            state.table(table).incomingFrom(committer.id()).isEmpty())) {
                store.appendChanges(state -> List.of(new PartitionChange.DiscardIncoming(table, committer.id())));
            }
        } catch (ShardgateException failure) {
            LOG.debug("What a failed adoption has added is left to the store's maintenance", failure);
        } finally {
            onClose.run();
        }
    }

    private Part prepare(AdoptableFile file, PartLinker linker) throws IOException {
        PartName source = file.part().name();
        Part part = uncommitted.get(source);
        if (part == null) {
            // The level is 0 because the rows may not be collapsed as this table's engine would have them.
            part = linker.adopt(file, committer.newPartName(table, source.partition(), 0));
            uncommitted.put(source, part);
            unsynced.add(part);
        }
        return part;
    }

    private boolean append(Schema schema, List<Part> batch, Decision decision, boolean isLast) throws IOException {
        makeDurable();
        int total = incoming + batch.size();
        AppendResult result = committer.commit((state, now) -> {
            if (state.schemaVersion() > schema.version()) {
                return Optional.empty();
            }
            if (incoming > 0 && state.table(table).incomingFrom(committer.id()).size() != incoming) {
                throw ErrorCode.TIMEOUT_EXCEEDED.exception("Adding the parts took so long that they were given up");
            }
            return decision.decide(state).map(before -> {
                List<StateChange> changes = new ArrayList<>(before);
                if (incoming == 0) {
                    changes.add(new PartitionChange.DiscardIncoming(table, committer.id()));
                }
                batch.forEach(part ->
                        changes.add(new PartitionChange.AddIncoming(part.withCommitTimes(CommitTimeRange.at(now)))));
                if (!isLast) {
                    return new LogEntry(now, schema.version(), changes);
                }
                changes.add(new PartitionChange.PublishIncoming(table, committer.id(), now));
                // Each part takes a commit time of its own, and the next entry must come after them all.
                return new LogEntry(now + total, schema.version(), changes);
            });
        });
        if (result == AppendResult.Known.DECLINED) {
            return false;
        }
        // From here on only the log can say whether these files are dead.
        uncommitted.values().removeAll(Set.copyOf(batch));
        if (result instanceof AppendResult.Unknown unknown) {
            throw unknown.reason()
                    .withMessage(unknown.reason().message() + ". The change may or may not have been made");
        }
        // A file is named after the commit that adds it, so those that were made for later parts cannot be used.
        keepOnly(List.of());
        incoming = total;
        return true;
    }

    /** Syncs the new files, and pushes those to the peers which they cannot link. */
    private void makeDurable() throws IOException {
        List<Part> pushed =
                unsynced.stream().filter(part -> part.sameFileAs().isEmpty()).toList();
        if (!pushed.isEmpty()) {
            store.syncAndReplicate(pushed, 0);
        }
        store.files()
                .sync(unsynced.stream()
                        .filter(part -> part.sameFileAs().isPresent())
                        .toList());
        unsynced.clear();
    }

    private void keepOnly(List<AdoptableFile> files) throws IOException {
        Set<PartName> wanted = files.stream().map(file -> file.part().name()).collect(toSet());
        for (PartName source : List.copyOf(uncommitted.keySet())) {
            if (!wanted.contains(source)) {
                Part part = requireNonNull(uncommitted.remove(source));
                unsynced.remove(part);
                store.files().discard(part);
            }
        }
    }
}
