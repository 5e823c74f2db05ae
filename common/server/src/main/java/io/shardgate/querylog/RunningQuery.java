package io.shardgate.querylog;

import io.shardgate.concurrent.Cancellation;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One request in the {@link ProcessList}. Other threads read its current statement, and may stop it. */
final class RunningQuery implements QueryTracker {
    private static final Set<ErrorKind> BEFORE_START =
            Set.of(ErrorKind.NOT_FOUND, ErrorKind.FORBIDDEN, ErrorKind.UNAUTHENTICATED);

    private static final StatementDescription HIDDEN_QUERY =
            new StatementDescription(Redaction.HIDDEN, QueryKind.SELECT, "", List.of(), Map.of());

    private final ProcessList processes;
    private final QueryLog log;
    private final Clock clock;
    private final long number;
    private final QueryOrigin origin;
    private final BooleanSupplier isClientGone;
    private final Cancellation cancellation = new Cancellation();

    /** Null between the statements of a script. */
    private volatile @Nullable StatementFacts current;

    private volatile long startNanos = System.nanoTime();
    private volatile boolean isKilled;
    private long writtenRows;
    private long resultRows;
    private long resultBytes;
    private boolean hasFailed;

    RunningQuery(
            ProcessList processes,
            QueryLog log,
            Clock clock,
            long number,
            QueryOrigin origin,
            StatementFacts first,
            BooleanSupplier isClientGone) {
        this.processes = processes;
        this.log = log;
        this.clock = clock;
        this.number = number;
        this.origin = origin;
        this.isClientGone = isClientGone;
        current = first;
    }

    @Override
    public QueryOrigin origin() {
        return origin;
    }

    @Override
    public Cancellation cancellation() {
        return canBeStopped() ? cancellation : Cancellation.NEVER;
    }

    @Override
    public void begin(StatementFacts statement) {
        current = statement;
        if (isKilled) {
            cancellation.check();
        }
    }

    @Override
    public void produced(long rows, long bytes) {
        resultRows += rows;
        resultBytes += bytes;
    }

    @Override
    public void wrote(long rows) {
        writtenRows += rows;
    }

    @Override
    public void succeeded() {
        StatementFacts statement = current;
        if (statement == null) {
            return;
        }
        TableName target = statement.targetOfRows();
        if (target != null) {
            log.addInsert(origin, statement, target, clock.instant(), elapsedMicros(), writtenRows);
        } else if (statement.handling() == StatementFacts.Handling.PARSED) {
            log.add(entry(origin, statement, null));
        } else if (statement.handling() == StatementFacts.Handling.PASSED_CHANGE) {
            log.audit().passedThrough(origin, statement.describe());
        }
        current = null;
        writtenRows = 0;
        resultRows = 0;
        resultBytes = 0;
        startNanos = System.nanoTime();
    }

    @Override
    public void failed(Exception thrown) {
        StatementFacts statement = current;
        current = null;
        // A client that does not take its answer has not made its statements fail, and ClickHouse logs what it cuts
        // off.
        boolean isOfAnswer = thrown instanceof IOException && (statement == null || statement.isPassedThrough());
        if (hasFailed || isOfAnswer || !origin.startsQuery()) {
            return;
        }
        hasFailed = true;
        StatementFacts failing = statement != null ? statement : StatementFacts.unparsed("", "", Map.of());
        ShardgateException failure = ShardgateException.of(thrown);
        log.add(entry(
                failure.code() == ErrorCode.AUTHENTICATION_FAILED ? origin.withoutUser() : origin,
                failing,
                new QueryLogEntry.Failure(
                        failure.code().number(),
                        failing.describe(failure),
                        failing.handling() == StatementFacts.Handling.UNPARSED
                                || BEFORE_START.contains(failure.kind()))));
    }

    @Override
    public void clientLeft() {
        if (canBeStopped()) {
            cancellation.cancel();
        }
    }

    @Override
    public void close() {
        processes.remove(this);
    }

    long number() {
        return number;
    }

    void kill() {
        if (canBeStopped()) {
            cancellation.cancel("The query was stopped by KILL QUERY");
            isKilled = true;
        }
    }

    /** The connection is looked at only during a query, by when the request's body has been read. */
    void stopIfClientIsGone(Duration minAge) {
        if (canBeStopped() && System.nanoTime() - startNanos >= minAge.toNanos() && isClientGone.getAsBoolean()) {
            clientLeft();
        }
    }

    /** A shard's part names the table behind a Distributed one, which the query's user may not be allowed to know. */
    Optional<ProcessInfo> info(String processId, String host, Viewer viewer) {
        boolean isShown = origin.startsQuery() || viewer.seesOthers();
        return Optional.ofNullable(current)
                .map(statement -> new ProcessInfo(
                        processId,
                        host,
                        origin,
                        isShown ? statement.describe() : HIDDEN_QUERY,
                        elapsedMicros() / 1e6,
                        statement.canBeStopped(),
                        cancellation.isCancelled()));
    }

    private boolean canBeStopped() {
        StatementFacts statement = current;
        return statement != null && statement.canBeStopped();
    }

    private long elapsedMicros() {
        return (System.nanoTime() - startNanos) / 1000;
    }

    private QueryLogEntry entry(QueryOrigin from, StatementFacts statement, QueryLogEntry.@Nullable Failure failure) {
        Instant now = clock.instant();
        long micros = elapsedMicros();
        return new QueryLogEntry(
                now,
                now.minus(micros, ChronoUnit.MICROS),
                micros,
                from,
                statement.describe(),
                1,
                writtenRows,
                resultRows,
                resultBytes,
                failure);
    }
}
