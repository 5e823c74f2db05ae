package io.shardgate.gateway.delivery.admin;

import io.shardgate.auth.User;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.background.SendSwitches;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.peers.Answer;
import io.shardgate.gateway.peers.AtGateway;
import io.shardgate.gateway.peers.GatewayCall;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.gateway.peers.IfUnavailable;
import io.shardgate.interpreter.CommandHandler;
import io.shardgate.interpreter.Session;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.schema.DistributedTable;
import io.shardgate.settings.SelectSettings;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/**
 * The operations on the queues of all gateways: status, flush, stop and start. The SYSTEM statements and the REST API
 * both call it. Each operation acts on the gateways that answer, and then fails if one has not.
 */
public final class AllQueues implements CommandHandler, SystemTableProvider {
    private final QueueAdmin own;
    private final SenderSupervisor senders;
    private final ClusterView cluster;
    private final GatewayCall<User, List<QueueStatus>> statuses;
    private final GatewayCall<TableName, Boolean> hasQueue;
    private final GatewayCall<TableName, Gateways.Nothing> flush;
    private final GatewayCall<SendSwitches.Switch[], Gateways.Nothing> mergeSwitches;
    private final SystemTable table;

    public AllQueues(QueueAdmin own, SenderSupervisor senders, ClusterView cluster, Gateways gateways) {
        this.own = own;
        this.senders = senders;
        this.cluster = cluster;
        statuses = gateways.register("queues", User.class, new TypeReference<>() {}, own::statusesFor);
        hasQueue = gateways.register("has-queue", TableName.class, new TypeReference<>() {}, own::hasQueue);
        flush = gateways.register("flush", TableName.class, new TypeReference<>() {}, name -> {
            own.flush(name);
            return Gateways.Nothing.NOTHING;
        });
        mergeSwitches =
                gateways.register("switch-sends", SendSwitches.Switch[].class, new TypeReference<>() {}, all -> {
                    senders.switches().merge(List.of(all));
                    return Gateways.Nothing.NOTHING;
                });
        table = gateways.tableOfAll(own.table());
    }

    public List<AtGateway<QueueStatus>> statuses(User user, IfUnavailable policy) {
        return AtGateway.rowsOf(statuses.onAll(user).orThrow(policy), rows -> rows);
    }

    /** Returns once the shards have committed all that was queued, even if sends are stopped. Otherwise it throws the reason. */
    public void flush(TableName name, IfUnavailable policy) {
        checkHasQueues(name);
        flush.onAll(name).orThrow(policy);
    }

    /** @param name the table whose queues are meant, or null for all tables */
    public void switchSends(@Nullable TableName name, boolean stopped, IfUnavailable policy) {
        if (name != null) {
            checkHasQueues(name);
        }
        senders.switchSends(name, stopped);
        try {
            mergeSwitches
                    .onAll(senders.switches().all().toArray(SendSwitches.Switch[]::new))
                    .orThrow(policy);
        } catch (ShardgateException failure) {
            throw failure.withMessage("Sends are " + (stopped ? "stopped" : "started") + " at the gateways that have"
                    + " answered, and the others follow once they read it in ZooKeeper. " + failure.message());
        }
    }

    @Override
    public void run(Statement command, Session session) {
        IfUnavailable policy = IfUnavailable.bySetting(session.settings().get(SelectSettings.SKIP_UNAVAILABLE_SHARDS));
        if (command instanceof Statement.FlushDistributed statement) {
            flush(statement.table().inDatabase(session.database()), policy);
        } else if (command instanceof Statement.SwitchSends sends) {
            switchSends(
                    sends.table() == null ? null : sends.table().inDatabase(session.database()), sends.stop(), policy);
        }
    }

    @Override
    public List<SystemTable> tables() {
        return List.of(table);
    }

    /** Throws unless the table is Distributed, or was dropped and has left a queue at some gateway. */
    private void checkHasQueues(TableName name) {
        if (cluster.schema().tables().get(name) instanceof DistributedTable
                || own.hasQueue(name)
                || hasQueue.onAll(name).answered().stream().anyMatch(Answer::value)) {
            return;
        }
        if (!(cluster.schema().table(name) instanceof DistributedTable)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Table " + name + " is not Distributed, so it has no queue");
        }
    }
}
