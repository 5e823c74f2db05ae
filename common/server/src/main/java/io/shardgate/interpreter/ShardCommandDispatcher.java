package io.shardgate.interpreter;

import static java.util.stream.Collectors.joining;

import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.ShardCommand;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Takes the statements that act on parts and replicas to the nodes concerned. Each can be run again if it fails. */
public final class ShardCommandDispatcher implements CommandHandler {
    /** A command may rightly take long, so only a replica that has also lost its sign of life is given up on. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final ClusterMembership cluster;
    private final NodeClient nodeClient;
    private final Executor executor;

    public ShardCommandDispatcher(ClusterMembership cluster, NodeClient nodeClient, Executor executor) {
        this.cluster = cluster;
        this.nodeClient = nodeClient;
        this.executor = executor;
    }

    @Override
    public void run(Statement statement, Session session) {
        if (statement instanceof Statement.DropPartition drop) {
            LocalTable table = tableOf(drop.table(), session);
            String partition = drop.byId() && drop.partition() instanceof Expression.StringLiteral id
                    ? id.value()
                    : table.partitionKey().idOf(drop.partition());
            send(
                    command(ShardCommand.Kind.DROP_PARTITION, table.name(), partition),
                    ownersOf(table, cluster.topology().replicas()));
        } else if (statement instanceof Statement.Optimize optimize) {
            LocalTable table = tableOf(optimize.table(), session);
            send(command(ShardCommand.Kind.OPTIMIZE, table.name(), ""), ownersOf(table, addressedBy(optimize)));
        } else if (statement instanceof Statement.SyncReplica sync) {
            send(
                    command(
                            ShardCommand.Kind.SYNC_REPLICA,
                            tableOf(sync.table(), session).name(),
                            ""),
                    each(addressedBy(sync)));
        } else if (statement instanceof Statement.RestoreReplica restore) {
            TableName table = tableOf(restore.table(), session).name();
            cluster.restore();
            send(command(ShardCommand.Kind.RESTORE_REPLICA, table, ""), each(addressedBy(restore)));
        } else {
            drop(deadReplica(((Statement.DropReplica) statement).replica()));
        }
    }

    private void drop(Replica replica) {
        List<Replica> others = cluster.preferredReplicas(replica.shard()).stream()
                .filter(other -> !other.equals(replica))
                .toList();
        if (!others.isEmpty()) {
            send(command(ShardCommand.Kind.DROP_REPLICA, new TableName("", ""), replica.name()), List.of(others));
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

    /** At a node, the node alone unless the statement says ON CLUSTER. */
    private List<Replica> addressedBy(Statement.OnCluster statement) {
        return cluster.self()
                .filter(self -> statement.cluster().isEmpty())
                .map(List::of)
                .orElseGet(() -> cluster.topology().replicas());
    }

    /** The groups of replicas that share a table's parts, so that one of each must act. */
    private List<List<Replica>> ownersOf(LocalTable table, List<Replica> replicas) {
        if (!table.engine().replicated()) {
            return each(replicas);
        }
        return replicas.stream()
                .map(Replica::shard)
                .distinct()
                .map(shard -> cluster.preferredReplicas(shard).stream()
                        .filter(replicas::contains)
                        .toList())
                .filter(group -> !group.isEmpty())
                .toList();
    }

    private static List<List<Replica>> each(List<Replica> replicas) {
        return replicas.stream().map(List::of).toList();
    }

    private byte[] command(ShardCommand.Kind kind, TableName table, String argument) {
        return ShardCommand.FORMAT.write(
                new ShardCommand(kind, table, argument, cluster.schema().version()));
    }

    private void send(byte[] command, List<List<Replica>> groups) {
        List<CompletableFuture<Optional<ShardgateException>>> calls = groups.stream()
                .map(group -> CompletableFuture.supplyAsync(() -> sendToOne(command, group), executor))
                .toList();
        List<ShardgateException> failures =
                calls.stream().flatMap(call -> call.join().stream()).toList();
        if (!failures.isEmpty()) {
            throw failures.get(0)
                    .withMessage(failures.stream()
                                    .map(ShardgateException::message)
                                    .distinct()
                                    .collect(joining("; "))
                            + (failures.size() < groups.size() ? ". The other nodes have done their part" : ""));
        }
    }

    private Optional<ShardgateException> sendToOne(byte[] command, List<Replica> group) {
        ShardgateException last = null;
        for (Replica replica : group) {
            Deadline deadline = Deadline.after(PATIENCE);
            try {
                nodeClient.call(NodeClient.Request.of(
                        replica,
                        InternalRoutes.COMMANDS,
                        command,
                        () -> deadline.hasPassed() && !cluster.isAlive(replica)));
                return Optional.empty();
            } catch (NoResponseException silence) {
                last = silence.toShardgateException();
            } catch (ShardgateException failure) {
                last = failure.withMessage("At " + replica + ": " + failure.message());
                if (!failure.isTransient()) {
                    break;
                }
            }
        }
        return Optional.ofNullable(last);
    }
}
