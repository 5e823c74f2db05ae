package io.shardgate.interpreter;

import static io.shardgate.client.CommandSender.oneGroupEach;

import io.shardgate.client.CommandSender;
import io.shardgate.client.CommandTransport;
import io.shardgate.client.InternalRoutes;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.error.ErrorCode;
import io.shardgate.interpreter.partition.PartitionInterpreter;
import io.shardgate.interpreter.partition.PartitionPlan;
import io.shardgate.protocol.ShardCommand;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Sends the statements that act on parts and replicas, such as {@code OPTIMIZE} and {@code DROP PARTITION}, to the
 * nodes that must run them. If one fails at some nodes, the user can safely run it again.
 */
public final class ShardCommandDispatcher implements CommandHandler {
    private final ClusterMembership cluster;
    private final CommandSender sender;
    private final PartitionInterpreter partitions;

    public ShardCommandDispatcher(
            ClusterMembership cluster, CommandTransport transport, GatewayDrain drain, Executor executor) {
        this.cluster = cluster;
        sender = new CommandSender(cluster, transport, executor);
        partitions = new PartitionInterpreter(cluster, cluster::self, sender, drain);
    }

    @Override
    public void run(Statement statement, Session session) {
        if (statement instanceof Statement.AlterPartitions alter) {
            partitions.run(alter, session.database(), session.settings());
        } else if (statement instanceof Statement.Optimize optimize) {
            LocalTable table = tableOf(optimize.table(), session);
            String partition = PartitionPlan.idOf(optimize.partition(), table);
            send(
                    partition == null
                            ? command(ShardCommand.Kind.OPTIMIZE, table.name(), "")
                            : command(ShardCommand.Kind.OPTIMIZE_PARTITION, table.name(), partition),
                    sender.ownersOf(table, addressedBy(optimize)));
        } else if (statement instanceof Statement.SwitchMerges merges) {
            switchMerges(merges, session);
        } else if (statement instanceof Statement.CreateView create) {
            populate(create.view().inDatabase(session.database()));
        } else if (statement instanceof Statement.SyncReplica sync) {
            send(
                    command(
                            ShardCommand.Kind.SYNC_REPLICA,
                            tableOf(sync.table(), session).name(),
                            ""),
                    oneGroupEach(addressedBy(sync)));
        } else if (statement instanceof Statement.RestoreReplica restore) {
            TableName table = tableOf(restore.table(), session).name();
            cluster.restore();
            send(command(ShardCommand.Kind.RESTORE_REPLICA, table, ""), oneGroupEach(addressedBy(restore)));
        } else if (statement instanceof Statement.DropReplica drop) {
            drop(deadReplica(drop.replica()));
        } else {
            throw ErrorCode.NOT_IMPLEMENTED.exception("This statement is not supported");
        }
    }

    private void populate(TableName name) {
        Schema schema = cluster.schema();
        MaterializedView view = schema.table(name).definition().view();
        if (view != null && view.populates()) {
            schema.findLocal(view.source())
                    .filter(LocalTable::storesRows)
                    .ifPresent(source -> send(
                            command(ShardCommand.Kind.POPULATE, name, ""),
                            sender.ownersOf(source, cluster.topology().replicas())));
        }
    }

    private void switchMerges(Statement.SwitchMerges statement, Session session) {
        ShardCommand.Kind kind = statement.stop() ? ShardCommand.Kind.STOP_MERGES : ShardCommand.Kind.START_MERGES;
        if (statement.onlyTtl()) {
            kind = statement.stop() ? ShardCommand.Kind.STOP_TTL_MERGES : ShardCommand.Kind.START_TTL_MERGES;
        }
        Schema schema = cluster.schema();
        TableName table = ShardCommand.NO_TABLE;
        boolean hasSharedParts = true;
        if (statement.table() != null) {
            TableName named = statement.table().inDatabase(session.database());
            if (!schema.tables().containsKey(named)) {
                // ClickHouse takes this for no error, and scripts that clean up rely on that.
                return;
            }
            LocalTable storage = schema.storageOf(named);
            table = storage.name();
            hasSharedParts = storage.engine().replicated();
        }
        List<Replica> addressed = addressedBy(statement);
        send(command(kind, table, ""), oneGroupEach(addressed));
        if (hasSharedParts) {
            // A merge on any replica replaces a Replicated table's parts on all of them.
            List<Replica> peers = addressed.stream()
                    .flatMap(replica -> cluster.topology().replicasOf(replica.shard()).stream())
                    .filter(peer -> !addressed.contains(peer))
                    .toList();
            send(command(kind, table, ShardCommand.ONLY_REPLICATED), oneGroupEach(peers));
        }
    }

    private void drop(Replica replica) {
        List<Replica> others = cluster.preferredReplicas(replica.shard()).stream()
                .filter(other -> !other.equals(replica))
                .toList();
        if (!others.isEmpty()) {
            send(command(ShardCommand.Kind.DROP_REPLICA, ShardCommand.NO_TABLE, replica.name()), List.of(others));
        }
        cluster.unregister(replica);
    }

    private Replica deadReplica(String name) {
        List<Replica> named = cluster.topology().replicas().stream()
                .filter(replica -> replica.name().equals(name))
                .filter(replica -> cluster.self()
                        .map(self -> self.shard() == replica.shard())
                        .orElse(true))
                .toList();
        List<Replica> dead =
                named.stream().filter(replica -> !cluster.isAlive(replica)).toList();
        if (dead.size() == 1) {
            return dead.get(0);
        }
        String reason = named.isEmpty()
                ? "there is none of that name"
                        + cluster.self()
                                .map(self -> " in shard " + self.shard())
                                .orElse("")
                : dead.isEmpty()
                        ? "it is alive. Stop it first"
                        : "several shards have a dead one. Run this at a node of its shard";
        throw ErrorCode.BAD_ARGUMENTS.exception("Replica " + name + " cannot be dropped: " + reason);
    }

    private LocalTable tableOf(TableName name, Session session) {
        Schema schema = cluster.schema();
        TableName full = name.inDatabase(session.database());
        if (schema.table(full) instanceof DistributedTable table) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "Table " + full + " is Distributed and has no parts. Name " + table.localTable());
        }
        return schema.storageOf(full);
    }

    /**
     * Returns the replicas that a statement is for: all of them, or at a node without {@code ON CLUSTER}, that node.
     */
    private List<Replica> addressedBy(Statement.OnCluster statement) {
        return cluster.self()
                .filter(self -> statement.cluster().isEmpty())
                .map(List::of)
                .orElseGet(() -> cluster.topology().replicas());
    }

    private byte[] command(ShardCommand.Kind kind, TableName table, String argument) {
        return new ShardCommand(kind, table, argument, cluster.schema().version()).encode();
    }

    private void send(byte[] command, List<List<Replica>> groups) {
        sender.sendToAll(InternalRoutes.COMMANDS, command, groups);
    }
}
