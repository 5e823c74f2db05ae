package io.shardgate.node.store;

import io.shardgate.cluster.GatewayRegistry;
import io.shardgate.dedup.WindowKey;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.Ledger;
import io.shardgate.node.state.State;
import io.shardgate.node.state.Window;
import io.shardgate.node.window.IndexedWindow;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.work.Job;
import io.shardgate.work.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the block IDs that are no longer needed out of a store's windows, and then off this replica's disk. */
public final class WindowUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(WindowUpkeep.class);
    private static final Duration PERIOD = Duration.ofSeconds(10);

    /** Keeps an entry far below ZooKeeper's limit. */
    private static final int TRIMS_AT_ONCE = 2000;

    private final Store store;
    private final GatewayRegistry gateways;
    private final Deque<WindowKey> unswept = new ArrayDeque<>();

    public WindowUpkeep(Store store, GatewayRegistry gateways) {
        this.store = store;
        this.gateways = gateways;
    }

    /** The job also runs at every change of the schema, which may have made a window smaller. */
    public Job start(Scheduler scheduler) {
        Job job = new Job("Upkeep of the " + store.name() + " tables' dedup windows", scheduler, this::step);
        store.cluster().onChange(job::wake);
        return job;
    }

    private Duration step() {
        if (unswept.isEmpty()) {
            try {
                if (store.peers().isLeader() && store.whyReadOnly().isEmpty()) {
                    trim();
                }
                dropRemoved();
            } catch (ShardgateException failure) {
                if (!failure.isTransient()) {
                    throw failure;
                }
                LOG.debug("The dedup windows keep their IDs for now", failure);
            }
            unswept.addAll(store.ledger().read(State::windows).keySet());
        }
        WindowKey key = unswept.peek();
        if (key != null) {
            Window window =
                    store.ledger().read(state -> state.table(key.table()).window(key.kind()));
            if (!store.ledger().ids().sweep(key, window.first(), window.next() - window.first())) {
                unswept.remove();
            }
        }
        return unswept.isEmpty() ? PERIOD : Duration.ZERO;
    }

    private void trim() {
        Schema schema = store.cluster().schema();
        NeededIds needed = new NeededIds(gateways, schema, store.expiryTime());
        // Mostly nothing is due. Finding that out here leaves the log's turn to the commits.
        if (!trims(store.ledger().read(state -> windowsOf(state, schema)), needed)
                .isEmpty()) {
            store.change(state -> trims(windowsOf(state, store.schemaFor(state)), needed));
        }
    }

    private List<IndexedWindow> windowsOf(State state, Schema schema) {
        Map<UUID, LocalTable> tables = new HashMap<>();
        schema.all(LocalTable.class).forEach(table -> tables.put(table.id(), table));
        Ledger ledger = store.ledger();
        return state.windows().keySet().stream()
                .flatMap(key -> Stream.ofNullable(tables.get(key.table()))
                        .map(table -> new IndexedWindow(
                                table, key.kind(), state, ledger.ids(), schema.version(), store.expiryTime())))
                .toList();
    }

    private static List<Change> trims(List<IndexedWindow> windows, NeededIds needed) {
        return windows.stream()
                .flatMap(window -> window.trim(needed::since).stream())
                .limit(TRIMS_AT_ONCE)
                .toList();
    }

    /**
     * Deletes the IDs of windows that the state no longer has. A new window's first IDs are in the index a moment before
     * the window is in the state, so the state is looked at again once any entry under way has been applied.
     */
    private void dropRemoved() {
        List<WindowKey> unknown = new ArrayList<>(store.ledger().ids().windows());
        unknown.removeAll(store.ledger().read(State::windows).keySet());
        if (!unknown.isEmpty()) {
            store.catchUp();
            unknown.removeAll(store.ledger().read(State::windows).keySet());
            unknown.forEach(store.ledger().ids()::drop);
        }
    }
}
