package io.shardgate.node.command;

import static java.util.Objects.requireNonNull;

import io.shardgate.client.CommandTransport;
import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.concurrent.Deadline;
import io.shardgate.node.ingest.ViewPopulator;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.partition.PartitionCommandExecutor;
import io.shardgate.node.read.LocalTableSource;
import io.shardgate.node.replication.ReplicationService;
import io.shardgate.node.store.DataLossRecovery;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.PartScrubber;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.ShardCommand;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Executes the statements that act on this replica's parts, such as {@code OPTIMIZE} and {@code DROP PARTITION}. */
public final class NodeCommandExecutor {
    private static final Duration SYNC_TIMEOUT = Duration.ofMinutes(5);

    private final NodeStores stores;
    private final ClusterMembership cluster;
    private final Map<TableStore, MergeScheduler> merges;
    private final List<ViewPopulator> populators;
    private final PartitionCommandExecutor partitions;
    private final LocalTableSource reads;
    private final ReplicationService replication;
    private final CommandTransport transport;
    private final Clock clock;

    public NodeCommandExecutor(
            NodeStores stores,
            ClusterMembership cluster,
            Map<TableStore, MergeScheduler> merges,
            List<ViewPopulator> populators,
            PartitionCommandExecutor partitions,
            LocalTableSource reads,
            ReplicationService replication,
            CommandTransport transport,
            Clock clock) {
        this.stores = stores;
        this.cluster = cluster;
        this.merges = merges;
        this.populators = populators;
        this.partitions = partitions;
        this.reads = reads;
        this.replication = replication;
        this.transport = transport;
        this.clock = clock;
    }

    public void run(ShardCommand command) throws IOException {
        Schema schema = cluster.schemaAtLeast(command.schemaVersion());
        switch (command.kind()) {
            case OPTIMIZE -> optimize(schema.storageOf(command.table()), schema, partition -> true);
            case OPTIMIZE_PARTITION -> optimize(schema.storageOf(command.table()), schema, command.argument()::equals);
            case STOP_MERGES -> switchMerges(command, schema, MergeScheduler::stopMerges);
            case STOP_TTL_MERGES -> switchMerges(command, schema, MergeScheduler::stopTtlMerges);
            case START_TTL_MERGES -> switchMerges(command, schema, MergeScheduler::startTtlMerges);
            case START_MERGES -> switchMerges(command, schema, MergeScheduler::startMerges);
            case DROP_PARTITION ->
                partitions.dropWithoutReceipt(schema, schema.storageOf(command.table()), command.argument());
            case SYNC_REPLICA -> reads.sync(schema.storageOf(command.table()), schema, Deadline.after(SYNC_TIMEOUT));
            case RESTORE_REPLICA -> restore(command, schema, schema.storageOf(command.table()));
            case DROP_REPLICA -> dropReplica(command.argument());
            case POPULATE -> {
                for (ViewPopulator populator : populators) {
                    populator.populate(command.table());
                }
            }
        }
    }

    private void optimize(LocalTable table, Schema schema, Predicate<String> partitions) throws IOException {
        requireNonNull(merges.get(stores.of(table, schema))).optimize(table, partitions);
    }

    private void switchMerges(
            ShardCommand command, Schema schema, BiConsumer<MergeScheduler, List<LocalTable>> action) {
        List<LocalTable> tables = command.table().equals(ShardCommand.NO_TABLE)
                ? schema.all(LocalTable.class)
                : List.of(schema.storageOf(command.table()));
        merges.forEach((store, scheduler) -> {
            if (store.equals(stores.replicated()) || !command.argument().equals(ShardCommand.ONLY_REPLICATED)) {
                action.accept(scheduler, tables);
            }
        });
    }

    private void dropReplica(String name) {
        // A lost log cannot be restored until the replica has been dropped. In that case the later restore gives up the
        // parts that only the dropped replica held.
        if (!replication.isLogLost()) {
            DataLossRecovery.giveUp(stores.replicated(), table -> true, name);
        }
    }

    /**
     * Repairs the table on this replica. It restores a lost log, quarantines damaged parts, and gives up the parts and
     * block IDs that no replica has.
     */
    private void restore(ShardCommand command, Schema schema, LocalTable table) {
        TableStore store = stores.of(table, schema);
        cluster.restore();
        replication.restoreLog(peer -> forward(command, peer));
        new PartScrubber(store, clock).checkAll(table.id());
        DataLossRecovery.giveUp(store, table.id()::equals, "");
    }

    private void forward(ShardCommand command, Replica peer) {
        try {
            transport.send(peer, InternalRoutes.COMMANDS, command.encode(), Deadline.after(SYNC_TIMEOUT)::hasPassed);
        } catch (NoResponseException noResponse) {
            throw noResponse.toShardgateException();
        }
    }
}
