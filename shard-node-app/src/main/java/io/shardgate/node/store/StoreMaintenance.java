package io.shardgate.node.store;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.store.Catalog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The periodic job that keeps a store from growing without bound. It deletes dead files, removes dropped tables and
 * idle sources from the state, fences orphaned files, and compacts the log.
 */
public final class StoreMaintenance {
    private static final Logger LOG = LoggerFactory.getLogger(StoreMaintenance.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    /** An uncommitted file is an orphan after this time. No live committer takes so long to commit a part. */
    private static final Duration ORPHAN_AGE = Duration.ofHours(1);

    /** Parts that are still incoming after this time have been abandoned. */
    private static final Duration ADOPTION_AGE = Duration.ofMinutes(10);

    private final TableStore store;
    private final Consumer<CommitLog.Snapshot> trimLog;
    private final Catalog catalog;
    private final int snapshotEntries;
    private List<Part> savedFallbackParts;

    /** @param snapshotEntries how many log entries make a snapshot due */
    public StoreMaintenance(
            TableStore store, Consumer<CommitLog.Snapshot> trimLog, Catalog catalog, int snapshotEntries) {
        this.store = store;
        this.trimLog = trimLog;
        this.catalog = catalog;
        this.snapshotEntries = snapshotEntries;
        savedFallbackParts = readFallbackParts();
        store.localParts().restoreFallbackParts(savedFallbackParts);
    }

    public Duration step() throws IOException {
        store.files().deleteDead(store.stateMachine());
        try {
            if (store.stateMachine().fault().isPresent()) {
                // While there is a fault, commits are refused before they reach the log. So only this job can notice
                // that the log has been repaired.
                store.catchUp();
            }

            if (store.whyReadOnly().isEmpty()) {
                // An empty log is left empty, because it may be a lost one that is still to be restored.
                if (store.stateMachine().read(StoreState::position) > 0) {
                    store.upgradeIfDue();
                }
                DetachedPartHandover.run(store);
                dropTables();
                fenceOrphans();
                discardAbandonedAdoptions();
                expireIdleSources();
            }
            // These come last, since they fail on a full disk, which the steps above may free.
            store.stateMachine().indexer().flush();
            saveFallbackParts();
            if (store.stateMachine().isSnapshotDue(snapshotEntries)) {
                compact();
            }
            store.stateMachine().repairCopy();
        } catch (ShardgateException failure) {
            if (failure.code() != ErrorCode.KEEPER_EXCEPTION && failure.code() != ErrorCode.TABLE_IS_READ_ONLY) {
                throw failure;
            }
            LOG.debug("Maintenance waits for ZooKeeper", failure);
        }
        return PERIOD;
    }

    private List<Part> readFallbackParts() {
        Optional<byte[]> saved = catalog.get(fallbackPartsKey(), 0);
        try {
            return saved.map(PartInventory::decode)
                    .map(inventory -> store.stateMachine().read(inventory::standIns))
                    .orElse(List.of());
        } catch (ShardgateException unreadable) {
            catalog.reportDamage(unreadable.message());
            catalog.put(new Catalog.Item(fallbackPartsKey(), 0, new PartInventory(0, List.of()).encode()));
            return List.of();
        }
    }

    /**
     * Saves the list of fallback parts. A snapshot drops the entries that describe them, and after a restart they would
     * otherwise be deleted as dead.
     */
    private void saveFallbackParts() {
        PartInventory fallbacks = store.stateMachine()
                .read(state ->
                        new PartInventory(state.position(), store.localParts().fallbackParts()));
        if (!fallbacks.parts().equals(savedFallbackParts)) {
            catalog.putSynced(List.of(new Catalog.Item(fallbackPartsKey(), 0, fallbacks.encode())));
            savedFallbackParts = fallbacks.parts();
        }
    }

    private void compact() {
        CommitLog.Snapshot snapshot = store.stateMachine().snapshot();
        saveFallbackParts();
        if (store.peers().isLeader() && store.whyReadOnly().isEmpty()) {
            trimLog.accept(snapshot);
        }
    }

    /** Removes the state and folders of tables that the schema has given up, since DDL only changes the schema. */
    private void dropTables() throws IOException {
        Set<UUID> known = store.cluster().schema().keptIds();
        if (!known.containsAll(store.stateMachine().read(StoreState::tableIds))
                && store.peers().isLeader()) {
            store.appendChanges(state -> {
                Set<UUID> current = store.schemaFor(state).keptIds();
                return state.tableIds().stream()
                        .filter(id -> !current.contains(id)
                                && DetachedPartHandover.heirOf(id, state, current)
                                        .isEmpty())
                        .<StateChange>map(StateChange.DropTable::new)
                        .toList();
            });
        }
        store.files().folder().deleteFoldersExcept(known);
    }

    /**
     * Fences the commits of orphaned files, so that the files can be deleted. A committer fences its own commit when it
     * restarts, but these files may come from one that never will.
     */
    private void fenceOrphans() {
        Set<UUID> tables = store.cluster().schema().keptIds();
        List<PartName> orphans = store.stateMachine()
                .read(state -> store.localParts().orphans(state, tables, store.expiryTime(), ORPHAN_AGE));
        if (!orphans.isEmpty()) {
            store.appendChanges(state -> orphans.stream()
                    .<StateChange>map(name -> new StateChange.Fence(name.committer(), name.commit()))
                    .distinct()
                    .toList());
        }
    }

    /** Removes the incoming parts whose committer has crashed before it could publish or discard them. */
    private void discardAbandonedAdoptions() {
        long before = store.expiryTime() - TimeUnit.MICROSECONDS.convert(ADOPTION_AGE);
        Function<StoreState, List<StateChange>> discards = state -> state.tableIds().stream()
                .sorted()
                .flatMap(table -> state.table(table).incoming().stream())
                .filter(part -> part.commitTimes().last() < before)
                .<StateChange>map(part -> new PartitionChange.DiscardIncoming(
                        part.name().table(), part.name().committer()))
                .distinct()
                .toList();
        if (store.peers().isLeader() && !store.stateMachine().read(discards).isEmpty()) {
            store.appendChanges(discards);
        }
    }

    private void expireIdleSources() {
        Function<StoreState, List<StateChange>> expiry =
                state -> state.expireIdleSources(store.expiryTime()).stream().toList();
        if (store.peers().isLeader() && !store.stateMachine().read(expiry).isEmpty()) {
            store.appendChanges(expiry);
        }
    }

    private String fallbackPartsKey() {
        return store.name() + "/stand-ins";
    }
}
