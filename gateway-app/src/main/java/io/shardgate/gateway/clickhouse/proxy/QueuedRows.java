package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.auth.Permission;
import io.shardgate.auth.User;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.proxy.scan.ScannedStatement;
import io.shardgate.gateway.delivery.background.QueueSender;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.queue.QueueKey;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Predicate;

/**
 * Delivers a table's queued rows before a statement changes the table, so that the statement comes after the inserts
 * that were acknowledged before it. Where an operator has stopped sends, the rows are left alone.
 */
public final class QueuedRows {

    private static final Duration BEFORE_REMOVAL = Duration.ofSeconds(20);
    private static final Duration BEFORE_OTHER_CHANGE = Duration.ofSeconds(5);

    private final SenderSupervisor senders;

    public QueuedRows(SenderSupervisor senders) {
        this.senders = senders;
    }

    /**
     * If the rows cannot be delivered, a statement that removes their table is refused. Any other goes ahead, because
     * it may be what lets the rows in.
     */
    void deliverBefore(ScannedStatement statement, Predicate<TableName> isNamed, User user) {
        Map<Future<Boolean>, QueueKey> flushes = new LinkedHashMap<>();
        for (QueueSender sender : senders.all()) {
            QueueKey key = sender.outbox().queue().key();
            if ((isNamed.test(key.table()) || isNamed.test(key.localTable()))
                    && sender.outbox().unsentRecords() > 0
                    && !senders.areStopped(key.table())) {
                flushes.put(sender.flush(sender.outbox().queue().endNumber()), key);
            }
        }
        Deadline deadline = Deadline.after(statement.removesTables() ? BEFORE_REMOVAL : BEFORE_OTHER_CHANGE);
        flushes.forEach((flush, key) -> {
            Optional<String> failure = failureOf(flush, deadline);
            if (failure.isPresent() && statement.removesTables()) {
                user.require(Permission.ADMINISTER, key.table());
                throw ErrorCode.ABORTED.exception("The statement did not run, because rows of " + key.table()
                        + " are queued for shard " + key.shard() + " and would arrive after it: " + failure.get()
                        + ". Try again, or run SYSTEM STOP DISTRIBUTED SENDS " + SqlPrinter.print(key.table())
                        + " to go ahead and keep them queued");
            }
        });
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
