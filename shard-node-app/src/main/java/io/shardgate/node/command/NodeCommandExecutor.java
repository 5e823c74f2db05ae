package io.shardgate.node.command;

import static java.util.Objects.requireNonNull;

import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.concurrent.Deadline;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.read.LocalTableSource;
import io.shardgate.node.replication.ReplicationService;
import io.shardgate.node.state.BlockIdFilter;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.DataLossRecovery;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.PartScrubber;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.ShardCommand;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Executes the statements that act on this replica's parts, such as {@code OPTIMIZE} and {@code DROP PARTITION}. */
public final class NodeCommandExecutor {
    private static final Duration SYNC_TIMEOUT = Duration.ofMinutes(5);

    private final NodeStores stores;
    private final ClusterMembership cluster;
    private final Map<TableStore, MergeScheduler> merges;
    private final LocalTableSource reads;
    private final ReplicationService replication;
    private final NodeClient client;
    private final Clock clock;

    public NodeCommandExecutor(
            NodeStores stores,
            ClusterMembership cluster,
            Map<TableStore, MergeScheduler> merges,
            LocalTableSource reads,
            ReplicationService replication,
            NodeClient client,
            Clock clock) {
        this.stores = stores;
        this.cluster = cluster;
        this.merges = merges;
        this.reads = reads;
        this.replication = replication;
        this.client = client;
        this.clock = clock;
    }

    public void run(ShardCommand command) throws IOException {
        Schema schema = cluster.schemaAtLeast(command.schemaVersion());
        if (command.kind() == ShardCommand.Kind.DROP_REPLICA) {
            // A lost log cannot be restored until the replica has been dropped. In that case the later restore gives up
            // the parts that only the dropped replica held.
            if (!replication.isLogLost()) {
                DataLossRecovery.giveUp(stores.replicated(), table -> true, command.argument());
            }
            return;
        }
        LocalTable table = schema.storageOf(command.table());
        TableStore store = stores.of(table, schema);
        switch (command.kind()) {
            case OPTIMIZE -> requireNonNull(merges.get(store)).optimize(table);
            case DROP_PARTITION -> dropPartition(store, schema, table, command.argument());
            case SYNC_REPLICA -> reads.sync(table, schema, Deadline.after(SYNC_TIMEOUT));
            case RESTORE_REPLICA -> restore(command, table, store);
            case DROP_REPLICA -> throw new AssertionError("It names no table, and was handled above");
        }
    }

    private static void dropPartition(TableStore store, Schema schema, LocalTable table, String partition) {
        List<Function<StoreState, List<StateChange>>> clears = new ArrayList<>();
        clears.add(store.prepareToClear(table.id(), BlockIdFilter.wholePartition(partition)));
        // A view's source table may keep block IDs on behalf of its targets (see DedupLookup.forViews). Those IDs would
        // drop a retry whose rows are no longer in this target, so they are cleared too.
        ViewGraph views = new ViewGraph(schema);
        for (LocalTable source : schema.all(LocalTable.class)) {
            if (views.reachedFrom(source.name()).contains(table.name())
                    && !views.viewsOn(source.name()).isEmpty()) {
                clears.add(store.prepareToClear(source.id(), BlockIdFilter.wholePartition(DedupLookup.FOR_VIEWS)));
            }
        }
        store.appendChanges(state -> Stream.concat(
                        clears.stream().flatMap(clear -> clear.apply(state).stream()),
                        Stream.of(new StateChange.DropPartition(table.id(), partition)))
                .toList());
    }

    /**
     * Repairs the table on this replica. It restores a lost log, quarantines damaged parts, and gives up the parts and
     * block IDs that no replica has.
     */
    private void restore(ShardCommand command, LocalTable table, TableStore store) {
        cluster.restore();
        replication.restoreLog(peer -> forward(command, peer));
        new PartScrubber(store, clock).checkAll(table.id());
        DataLossRecovery.giveUp(store, table.id()::equals, "");
    }

    private void forward(ShardCommand command, Replica peer) {
        try {
            client.call(NodeClient.Request.of(
                    peer,
                    InternalRoutes.COMMANDS,
                    ShardCommand.FORMAT.write(command),
                    Deadline.after(SYNC_TIMEOUT)::hasPassed));
        } catch (NoResponseException noResponse) {
            throw noResponse.toShardgateException();
        }
    }
}
