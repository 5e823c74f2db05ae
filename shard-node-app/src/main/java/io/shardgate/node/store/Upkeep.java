package io.shardgate.node.store;

import static java.util.stream.Collectors.toSet;

import io.shardgate.disk.Catalog;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.Log;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.State;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What lets a store run for months: it deletes dead files, lets go of dropped tables and orphans, and trims the log. */
public final class Upkeep {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    /** No live writer takes this long between writing a part and committing it. */
    private static final Duration ORPHAN_AGE = Duration.ofHours(1);

    private final Store store;
    private final Consumer<Log.Snapshot> trimLog;
    private final Catalog catalog;
    private final int snapshotEntries;
    private List<Part> savedStandIns;

    /** @param snapshotEntries the fewest entries between two snapshots */
    public Upkeep(Store store, Consumer<Log.Snapshot> trimLog, Catalog catalog, int snapshotEntries) {
        this.store = store;
        this.trimLog = trimLog;
        this.catalog = catalog;
        this.snapshotEntries = snapshotEntries;
        savedStandIns = readStandIns();
        store.holdings().recall(savedStandIns);
    }

    public Duration step() throws IOException {
        store.files().deleteDead(store.ledger());
        try {
            if (store.ledger().fault().isPresent()) {
                // Commits are refused before they get to the log, so they would never find that it is back.
                store.catchUp();
            }

            if (store.whyReadOnly().isEmpty()) {
                // A log that has not begun is left so, as it may yet be restored.
                if (store.ledger().read(State::position) > 0) {
                    store.upgradeIfDue();
                }
                dropTables();
                fenceOrphans();
                expireMarks();
            }
            // These come last, since they fail on a full disk, which the steps above may free.
            store.ledger().indexer().flush();
            saveStandIns();
            if (store.ledger().isSnapshotDue(snapshotEntries)) {
                compact();
            }
            store.ledger().mendCopy();
        } catch (ShardgateException failure) {
            if (failure.code() != ErrorCode.KEEPER_EXCEPTION && failure.code() != ErrorCode.TABLE_IS_READ_ONLY) {
                throw failure;
            }
            LOG.debug("Upkeep waits for ZooKeeper", failure);
        }
        return PERIOD;
    }

    private List<Part> readStandIns() {
        Optional<byte[]> saved = catalog.get(shelf(), 0);
        try {
            return saved.map(Inventory::decode).map(Inventory::parts).orElse(List.of());
        } catch (ShardgateException unreadable) {
            catalog.reportDamage(unreadable.message());
            catalog.put(new Catalog.Item(shelf(), 0, new Inventory(0, List.of()).encode()));
            return List.of();
        }
    }

    /** A snapshot drops the entries that describe them, and a restart must still know what they are kept for. */
    private void saveStandIns() {
        List<Part> standIns = store.holdings().standIns();
        if (!standIns.equals(savedStandIns)) {
            catalog.putSynced(List.of(new Catalog.Item(shelf(), 0, new Inventory(0, standIns).encode())));
            savedStandIns = standIns;
        }
    }

    private void compact() {
        Log.Snapshot snapshot = store.ledger().snapshot();
        saveStandIns();
        if (store.peers().isLeader() && store.whyReadOnly().isEmpty()) {
            trimLog.accept(snapshot);
        }
    }

    /** DROP and TRUNCATE only change the schema. What they leave behind is let go of here. */
    private void dropTables() throws IOException {
        Set<UUID> known = idsIn(store.cluster().schema());
        if (!known.containsAll(store.ledger().read(State::tableIds))
                && store.peers().isLeader()) {
            store.change(state -> {
                Set<UUID> current = idsIn(store.schemaFor(state));
                return state.tableIds().stream()
                        .filter(id -> !current.contains(id))
                        .<Change>map(Change.DropTable::new)
                        .toList();
            });
        }
        store.files().folder().deleteFoldersExcept(known);
    }

    /** A writer fences its own when it starts again. These are from one that may never. */
    private void fenceOrphans() {
        List<PartName> orphans =
                store.ledger().read(state -> store.holdings().orphans(state, store.expiryTime(), ORPHAN_AGE));
        if (!orphans.isEmpty()) {
            store.change(state -> orphans.stream()
                    .<Change>map(name -> new Change.Fence(name.writer(), name.commit()))
                    .distinct()
                    .toList());
        }
    }

    private void expireMarks() {
        Function<State, List<Change>> expiry =
                state -> state.expireMarks(store.expiryTime()).stream().toList();
        if (store.peers().isLeader() && !store.ledger().read(expiry).isEmpty()) {
            store.change(expiry);
        }
    }

    private static Set<UUID> idsIn(Schema schema) {
        return schema.tables().values().stream().map(Table::id).collect(toSet());
    }

    private String shelf() {
        return store.name() + "/stand-ins";
    }
}
