package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.auth.Credentials;
import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.Cancellation;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.proxy.access.AccessPolicy;
import io.shardgate.gateway.clickhouse.proxy.scan.ScannedStatement;
import io.shardgate.gateway.clickhouse.proxy.scan.StatementKind;
import io.shardgate.gateway.clickhouse.proxy.upstream.Call;
import io.shardgate.gateway.clickhouse.proxy.upstream.Reply;
import io.shardgate.gateway.clickhouse.proxy.upstream.Servers;
import io.shardgate.http.connection.ClientConnection;
import io.shardgate.insert.quota.InsertQuotas;
import io.shardgate.io.BulkInputStream;
import io.shardgate.settings.InsertSettings;
import io.shardgate.sql.ast.SqlPrinter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Runs statements in ClickHouse, and keeps the queue, the schema and the session in step with them. */
public final class RemoteStatements {

    private static final Logger LOG = LoggerFactory.getLogger(RemoteStatements.class);
    private static final Duration KILL_WAIT = Duration.ofSeconds(2);
    private static final int MAX_HELD_BYTES = 256 << 10;

    /** The name of {@code distributed_foreground_insert} that every release knows. */
    private static final String FOREGROUND = "insert_distributed_sync";

    private final Servers servers;
    private final SessionRouter router;
    private final AccessPolicy access;
    private final QueuedRows queued;
    private final Runnable refreshSchema;
    private final InsertQuotas quotas;
    private final int limit;
    private final Semaphore slots;

    /** Takes a statement's reply. Reading the body fails where ClickHouse has cut it off. */
    interface ReplyHandler {
        void handle(Reply reply, InputStream body) throws IOException;
    }

    /** A statement's place among those that may run at once. */
    interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    /** @param limit how many statements may run at once */
    public RemoteStatements(
            Servers servers,
            AccessPolicy access,
            QueuedRows queued,
            Runnable refreshSchema,
            InsertQuotas quotas,
            int limit) {
        this.quotas = quotas;
        this.servers = servers;
        this.access = access;
        this.queued = queued;
        this.refreshSchema = refreshSchema;
        this.limit = limit;
        router = new SessionRouter(servers, access);
        slots = new Semaphore(limit);
    }

    public int running() {
        return limit - slots.availablePermits();
    }

    void keepSessionAlive(RequestContext context) {
        router.keepAlive(context);
    }

    /** @param callAs makes the call under a login, which is given only to a caller who may run the statement */
    void run(
            ScannedStatement statement,
            byte[] text,
            RequestContext context,
            String queryId,
            Function<Credentials, Call> callAs,
            ReplyHandler handler)
            throws IOException {
        Credentials login = loginFor(statement, context);
        Call call = callAs.apply(login).parameter("query_id", queryId);
        databaseFor(context).ifPresent(name -> call.parameter("database", name));
        flagsFor(statement, context).forEach(name -> call.parameter(name, "1"));
        try (Turn turn = takeTurn(statement, context)) {
            exchange(statement, text, context, call, handler, server -> kill(server, login, queryId));
        }
    }

    /** The account for a statement. It is given only to a caller whose roles allow the statement. */
    Credentials loginFor(ScannedStatement statement, StatementContext context) {
        statement.permissions(context.givenSettings()).forEach(context.caller().user()::require);
        return access.loginOf(context.caller());
    }

    Optional<String> databaseFor(StatementContext context) {
        return context.database().or(access::imposedDatabase);
    }

    /** The settings that the gateway turns on for a statement. */
    List<String> flagsFor(ScannedStatement statement, StatementContext context) {
        // The rows would otherwise wait in ClickHouse's own queue, which a client can neither see nor flush.
        return statement.kind() == StatementKind.INSERT_SELECT
                        && !context.hasSetting(FOREGROUND)
                        && !context.hasSetting(InsertSettings.FOREGROUND.name())
                ? List.of(FOREGROUND)
                : List.of();
    }

    /** Counts the statement as running, and returns once the queued rows that it must come after are delivered. */
    Turn takeTurn(ScannedStatement statement, StatementContext context) {
        if (statement.kind() == StatementKind.INSERT_SELECT) {
            quotas.admit(context.caller().user());
        }
        if (!slots.tryAcquire()) {
            throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception("This gateway is waiting for " + limit
                    + " statements in ClickHouse, and keeps its other threads for inserts. Send this one again. If that"
                    + " many are usual, raise server.tomcat.threads.max");
        }
        try {
            if (statement.kind() == StatementKind.CHANGE && !context.isReadOnly()) {
                queued.deliverBefore(
                        statement,
                        statement.names(databaseFor(context).orElse(""), context.parameters()),
                        context.caller().user());
            }
            return slots::release;
        } catch (RuntimeException | Error failure) {
            slots.release();
            throw failure;
        }
    }

    /** Counts what ClickHouse says that a statement has written against its caller's quota. */
    void payForWritten(StatementContext context, long rows, long bytes) {
        quotas.pay(context.caller().user(), rows, bytes);
    }

    /** Reads again what a statement may have changed, which its client's next insert may need. */
    void catchUpWithChange() {
        access.recheck();
        refreshSchema.run();
    }

    private void exchange(
            ScannedStatement statement,
            byte[] text,
            RequestContext context,
            Call call,
            ReplyHandler handler,
            Consumer<URI> kill)
            throws IOException {
        ClientConnection client = ClientConnection.of(context.request().servletRequest());
        Cancellation cancellation = context.tracker().cancellation();
        BooleanSupplier isUnwanted = () -> cancellation.isCancelled() || client.isGone();
        boolean isRelayed = false;
        try (Reply reply = router.send(call, statement.changesSession(), context, isUnwanted)) {
            if (reply.isSuccess()) {
                context.noteSuccess(statement, text);
            }
            if (statement.kind() != StatementKind.READ) {
                reply.header("X-ClickHouse-Summary")
                        .map(JsonMapper.shared()::readTree)
                        .ifPresent(summary -> payForWritten(
                                context,
                                summary.path("written_rows").asLong(0),
                                summary.path("written_bytes").asLong(0)));
            }
            if (statement.kind() == StatementKind.CHANGE) {
                handleChange(reply, handler);
            } else {
                handler.handle(reply, reply.body());
            }
            isRelayed = true;
        } catch (NoResponseException failure) {
            if (client.isGone()) {
                context.tracker().clientLeft();
            }
            cancellation.check();
            throw unanswered(statement, failure);
        } finally {
            if (!isRelayed && statement.kind() == StatementKind.READ && isUnwanted.getAsBoolean()) {
                call.server().ifPresent(kill);
            }
        }
    }

    /**
     * The reply is held back until the gateway has seen the change, which its client's next insert may need. A long one
     * is the result of a query that we have not recognised, and its rest streams.
     */
    private void handleChange(Reply reply, ReplyHandler handler) throws IOException {
        ByteArrayOutputStream held = new ByteArrayOutputStream();
        InputStream rest = reply.body();
        try {
            byte[] buffer = new byte[8192];
            for (int count = 0; count >= 0 && held.size() < MAX_HELD_BYTES; ) {
                count = rest.read(buffer);
                held.write(buffer, 0, Math.max(0, count));
            }
            if (held.size() < MAX_HELD_BYTES) {
                rest = InputStream.nullInputStream();
            }
        } catch (IOException cutOff) {
            rest = new BulkInputStream() {
                @Override
                public int read(byte[] into, int offset, int length) throws IOException {
                    throw cutOff;
                }
            };
        }
        // A change that has failed may have been made in part, unless its caller was not let in.
        if (reply.errorCode() != ErrorCode.AUTHENTICATION_FAILED.number()) {
            catchUpWithChange();
        }
        handler.handle(reply, new SequenceInputStream(new ByteArrayInputStream(held.toByteArray()), rest));
    }

    /** By default, ClickHouse notices that its client has left only when it next has something to send. */
    private void kill(URI server, Credentials login, String queryId) {
        String sql =
                "KILL QUERY WHERE query_id = " + SqlPrinter.quoteString(queryId) + " AND user = currentUser() ASYNC";
        try (Reply reply = servers.sendTo(server, Call.of(login, sql), Deadline.after(KILL_WAIT)::hasPassed)) {
            LOG.debug("A query has lost its client, and was to be killed: {}", reply.text());
        } catch (NoResponseException | IOException failure) {
            LOG.debug("A query has lost its client, and could not be killed", failure);
        }
    }

    /** Clients retry a network error by themselves, which must not happen to a statement that may have written. */
    static ShardgateException unanswered(ScannedStatement statement, NoResponseException failure) {
        if (failure.kind() == NoResponseException.Kind.UNREACHABLE || statement.kind() == StatementKind.READ) {
            return failure.toShardgateException();
        }
        return ErrorCode.ABORTED.exception(
                failure.getMessage() + ". The statement may have run, so look before you send it again", failure);
    }
}
