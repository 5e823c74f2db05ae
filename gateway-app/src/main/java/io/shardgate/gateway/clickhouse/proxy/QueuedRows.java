package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.auth.Permission;
import io.shardgate.auth.User;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.proxy.scan.NamedTables;
import io.shardgate.gateway.clickhouse.proxy.scan.ScannedStatement;
import io.shardgate.gateway.delivery.background.QueueSender;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.peers.Answer;
import io.shardgate.gateway.peers.Answers;
import io.shardgate.gateway.peers.GatewayCall;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.gateway.queue.QueueKey;
import io.shardgate.schema.DistributedTable;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import tools.jackson.core.type.TypeReference;

/**
 * Has every gateway deliver a table's queued rows before a statement changes the table, so that the statement comes after the inserts
 * that were acknowledged before it. Where an operator has stopped sends, the rows are left alone.
 */
public final class QueuedRows {
    private static final Duration BEFORE_REMOVAL = Duration.ofSeconds(20);
    private static final Duration BEFORE_OTHER_CHANGE = Duration.ofSeconds(5);

    /** Another gateway gets this much longer, so that it can still say why its rows are late. */
    private static final Duration TIME_TO_ANSWER = Duration.ofSeconds(2);

    private final SenderSupervisor senders;
    private final ClusterView cluster;
    private final GatewayCall<Request, Optional<Undelivered>> deliver;

    record Request(NamedTables named, long timeoutMillis) {}

    record Undelivered(TableName table, int shard, String reason) {}

    public QueuedRows(SenderSupervisor senders, ClusterView cluster, Gateways gateways) {
        this.senders = senders;
        this.cluster = cluster;
        deliver = gateways.register("deliver-named", Request.class, new TypeReference<>() {}, this::deliverOwn);
    }

    /**
     * If the rows cannot be delivered, a statement that removes their table is refused. Any other goes ahead, because
     * it may be what lets the rows in.
     */
    void deliverBefore(ScannedStatement statement, NamedTables named, User user) {
        Duration timeout = statement.removesTables() ? BEFORE_REMOVAL : BEFORE_OTHER_CHANGE;
        Answers<Optional<Undelivered>> answers =
                deliver.onAll(new Request(named, timeout.toMillis()), timeout.plus(TIME_TO_ANSWER));
        if (!statement.removesTables()) {
            return;
        }
        for (Answer<Optional<Undelivered>> answer : answers.answered()) {
            String where = answers.each().size() > 1
                    ? " at gateway " + answer.gateway().name()
                    : "";
            answer.value()
                    .ifPresent(rows -> refuse(
                            rows.table(),
                            "are queued for shard " + rows.shard() + where + " and would arrive after it: "
                                    + rows.reason(),
                            user));
        }
        // A gateway that does not answer holds up only the tables for which it could have queued rows.
        answers.each().stream()
                .flatMap(answer -> answer.failure().stream())
                .findFirst()
                .ifPresent(failure -> sendingTableAmong(named)
                        .ifPresent(table ->
                                refuse(table, "may be queued and would arrive after it: " + failure.message(), user)));
    }

    private Optional<Undelivered> deliverOwn(Request request) {
        Map<Future<Boolean>, QueueKey> flushes = new LinkedHashMap<>();
        for (QueueSender sender : senders.all()) {
            QueueKey key = sender.outbox().queue().key();
            if (isDue(request.named(), key.table(), key.localTable())
                    && sender.outbox().unsentRecords() > 0) {
                flushes.put(sender.flush(sender.outbox().queue().endNumber()), key);
            }
        }
        Deadline deadline = Deadline.after(Duration.ofMillis(request.timeoutMillis()));
        List<Undelivered> undelivered = new ArrayList<>();
        flushes.forEach((flush, key) -> failureOf(flush, deadline)
                .ifPresent(reason -> undelivered.add(new Undelivered(key.table(), key.shard(), reason))));
        return undelivered.stream().findFirst();
    }

    private Optional<TableName> sendingTableAmong(NamedTables named) {
        return cluster.schema().tables().values().stream()
                .filter(table -> table instanceof DistributedTable distributed
                        && isDue(named, distributed.name(), distributed.localTable()))
                .map(table -> table.name())
                .findFirst();
    }

    private boolean isDue(NamedTables named, TableName table, TableName localTable) {
        return (named.test(table) || named.test(localTable)) && !senders.areStopped(table);
    }

    private static void refuse(TableName table, String why, User user) {
        user.require(Permission.ADMINISTER, table);
        throw ErrorCode.ABORTED.exception("The statement did not run, because rows of " + table + " " + why
                + ". Try again, or run SYSTEM STOP DISTRIBUTED SENDS " + SqlPrinter.print(table)
                + " to go ahead and keep them queued");
    }

    private static Optional<String> failureOf(Future<Boolean> flush, Deadline deadline) {
        try {
            return deadline.await(flush).isPresent()
                    ? Optional.empty()
                    : Optional.of("The shard has not taken them in time");
        } catch (ShardgateException failure) {
            return Optional.of(failure.message());
        }
    }
}
