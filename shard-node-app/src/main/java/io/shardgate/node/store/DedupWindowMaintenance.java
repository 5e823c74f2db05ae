package io.shardgate.node.store;

import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.dedup.IndexedDedupWindow;
import io.shardgate.node.state.DedupWindowBounds;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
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

/** The periodic job that evicts old block IDs from a store's dedup windows, and then deletes them from the index. */
public final class DedupWindowMaintenance {
    private static final Logger LOG = LoggerFactory.getLogger(DedupWindowMaintenance.class);
    private static final Duration PERIOD = Duration.ofSeconds(10);

    /** Keeps an entry far below the log's size limit. */
    private static final int TRIMS_AT_ONCE = 2000;

    private final TableStore store;
    private final GatewayRegistry gateways;
    private final Deque<DedupWindowKey> unswept = new ArrayDeque<>();

    public DedupWindowMaintenance(TableStore store, GatewayRegistry gateways) {
        this.store = store;
        this.gateways = gateways;
    }

    /** Starts the job. It also runs when a table changes, which may have made its window smaller. */
    public BackgroundJob start(Scheduler scheduler) {
        BackgroundJob job = new BackgroundJob(
                "Maintenance of the " + store.name() + " tables' dedup windows", scheduler, this::step);
        store.cluster().onChangeExceptNewTables(job::wake);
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
            unswept.addAll(store.stateMachine().read(StoreState::windows).keySet());
        }
        DedupWindowKey key = unswept.peek();
        if (key != null) {
            DedupWindowBounds window =
                    store.stateMachine().read(state -> state.table(key.table()).window(key.kind()));
            if (!store.stateMachine().blockIdIndex().sweep(key, window.first(), window.next() - window.first())) {
                unswept.remove();
            }
        }
        return unswept.isEmpty() ? PERIOD : Duration.ZERO;
    }

    private void trim() {
        Schema schema = store.cluster().schema();
        BlockIdRetention retention = new BlockIdRetention(gateways, schema, store.expiryTime());
        // Usually nothing is due. Checking that first avoids taking the log's lock away from the commits.
        if (!trims(store.stateMachine().read(state -> windowsOf(state, schema)), retention)
                .isEmpty()) {
            store.appendChanges(state -> trims(windowsOf(state, store.schemaFor(state)), retention));
        }
    }

    private List<IndexedDedupWindow> windowsOf(StoreState state, Schema schema) {
        Map<UUID, LocalTable> tables = new HashMap<>();
        schema.all(LocalTable.class).forEach(table -> tables.put(table.id(), table));
        ReplicatedStateMachine stateMachine = store.stateMachine();
        return state.windows().keySet().stream()
                .flatMap(key -> Stream.ofNullable(tables.get(key.table()))
                        .map(table -> new IndexedDedupWindow(
                                table,
                                key.kind(),
                                state,
                                stateMachine.blockIdIndex(),
                                schema.version(),
                                store.expiryTime())))
                .toList();
    }

    private static List<StateChange> trims(List<IndexedDedupWindow> windows, BlockIdRetention retention) {
        return windows.stream()
                .flatMap(window -> window.trim(retention::neededSince).stream())
                .limit(TRIMS_AT_ONCE)
                .toList();
    }

    /**
     * Deletes the IDs of the windows that the state no longer has. A new window's first IDs reach the index a moment
     * before the window reaches the state, so the state is checked again after any entry in progress has been applied.
     */
    private void dropRemoved() {
        List<DedupWindowKey> unknown =
                new ArrayList<>(store.stateMachine().blockIdIndex().windows());
        unknown.removeAll(store.stateMachine().read(StoreState::windows).keySet());
        if (!unknown.isEmpty()) {
            store.catchUp();
            unknown.removeAll(store.stateMachine().read(StoreState::windows).keySet());
            unknown.forEach(store.stateMachine().blockIdIndex()::drop);
        }
    }
}
