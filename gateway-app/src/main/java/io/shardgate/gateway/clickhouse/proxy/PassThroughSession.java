package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.auth.Credentials;
import io.shardgate.client.NoResponseException;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.proxy.access.Caller;
import io.shardgate.gateway.clickhouse.proxy.relay.NativePorts;
import io.shardgate.gateway.clickhouse.proxy.relay.ServerConnection;
import io.shardgate.gateway.clickhouse.proxy.scan.ScannedStatement;
import io.shardgate.gateway.clickhouse.proxy.scan.StatementKind;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.ScriptReader;
import io.shardgate.tcp.DeclaredColumn;
import io.shardgate.tcp.QueryPacket;
import io.shardgate.tcp.QuerySetting;
import io.shardgate.tcp.TcpExchange;
import io.shardgate.tcp.TcpLogin;
import io.shardgate.tcp.TcpSession;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A connection of the native protocol in front of ClickHouse. Its first statement that passes through opens a connection
 * to a server, so a client that only inserts needs none, and goes on during an outage.
 */
final class PassThroughSession implements TcpSession {
    private final OwnStatements own;
    private final RemoteStatements remote;
    private final NativePorts ports;
    private final ClickHouseCatalog catalog;
    private final RequestLimits limits;
    private final TcpLogin login;

    private RemoteSession session;
    private @Nullable ServerConnection server;

    /** The account of the connection to the server. The user's login may have changed since. */
    private @Nullable Credentials serverAccount;

    /** Whether a statement has left something in the server's session, which another connection would lack. */
    private boolean isBoundToServer;

    PassThroughSession(
            OwnStatements own,
            RemoteStatements remote,
            NativePorts ports,
            ClickHouseCatalog catalog,
            RequestLimits limits,
            TcpLogin login) {
        this.own = own;
        this.remote = remote;
        this.ports = ports;
        this.catalog = catalog;
        this.limits = limits;
        this.login = login;

        session = RemoteSession.NEW.withDatabase(login.database());
    }

    @Override
    public void run(QueryPacket query, TcpExchange exchange) throws IOException {
        QueryContext context = new QueryContext(query, exchange.tracker());
        ScriptReader script = exchange.script(session.parameters(), limits.statementBytes());
        if (!script.hasNext()) {
            throw ErrorCode.SYNTAX_ERROR.exception("Empty query");
        }
        int done = 0;
        try {
            for (; script.hasNext(); done++) {
                runNext(script, context, exchange);
                exchange.tracker().succeeded();
            }
        } catch (ShardgateException failure) {
            throw failure.withMessage(Interpreter.failurePrefix(done) + failure.message());
        } catch (ClickHouseException refusal) {
            exchange.fail(refusal.code(), Interpreter.failurePrefix(done) + refusal.message());
        }
    }

    @Override
    public String timeZone() {
        return !catalog.hasJoined() || catalog.timeZone().equals(ZoneOffset.UTC)
                ? TcpSession.super.timeZone()
                : catalog.timeZone().getId();
    }

    /** The gateway's stand-in for a table lacks the defaults that it leaves to the shards. */
    @Override
    public Optional<List<DeclaredColumn>> declaredColumns(TableName table) {
        return catalog.topology().replicas().stream()
                .flatMap(replica -> catalog.serverOf(replica).flatMap(known -> known.table(table)).stream())
                .findFirst()
                .map(ServerTable::columns)
                .map(columns -> columns.stream()
                        .map(each -> new DeclaredColumn(each.name(), each.type(), each.kind(), each.expression()))
                        .toList());
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
            server = null;
        }
    }

    private void runNext(ScriptReader script, QueryContext context, TcpExchange exchange)
            throws IOException, ClickHouseException {
        ScannedStatement statement = new ScannedStatement(
                script::peek, own.systemTables(), context.database().orElse(""));
        if (statement.kind() == StatementKind.OURS) {
            own.runNext(script, context, exchange);
            return;
        }
        byte[] text = script.nextUnparsed(statement.length());
        context.beginPassing(statement, text);
        if (script.hasNext() || exchange.hasResult()) {
            throw ErrorCode.SYNTAX_ERROR.exception(
                    "ClickHouse runs one statement in a query of the native protocol. Send the statements singly");
        }
        Credentials account = remote.loginFor(statement, context);
        exchange.watch();
        try (RemoteStatements.Turn turn = remote.takeTurn(statement, context)) {
            ServerConnection connection = connection(account, context);
            try {
                connection.run(
                        context.query,
                        text,
                        remote.flagsFor(statement, context),
                        exchange,
                        (rows, bytes) -> remote.payForWritten(context, rows, bytes));
            } finally {
                // A change that has failed may have been made in part.
                if (statement.kind() == StatementKind.CHANGE) {
                    remote.catchUpWithChange();
                }
            }
        } catch (NoResponseException failure) {
            throw RemoteStatements.unanswered(statement, failure);
        }
        // ClickHouse ends a killed query as it does a complete one, so its client must be told.
        if (!exchange.cancellation().isCancelled()) {
            exchange.tracker().cancellation().check();
        }
        isBoundToServer |= statement.changesSession();
        context.noteSuccess(statement, text);
        if (statement.kind() != StatementKind.READ && exchange.cancellation().isCancelled()) {
            // ClickHouse ends a cancelled statement as it does a complete one, which would be an acknowledgement.
            exchange.fail(
                    ErrorCode.QUERY_WAS_CANCELLED.number(),
                    "The client has cancelled the statement. It may have run, in whole or in part");
        }
    }

    /** A session that is lost fails one statement and then ends, so that its client knows and can begin again. */
    private ServerConnection connection(Credentials account, QueryContext context)
            throws NoResponseException, ClickHouseException {
        ServerConnection open = server;
        if (open != null
                && account.equals(serverAccount)
                && (isBoundToServer || open.server().equals(ports.preferred()))
                && open.isAlive()) {
            return open;
        }
        close();
        if (open != null && isBoundToServer) {
            isBoundToServer = false;
            session = RemoteSession.NEW.withDatabase(login.database());
            throw ErrorCode.SESSION_NOT_FOUND.exception("The session has ended, because the connection to its server "
                    + open.server() + " was lost. The statement did not run. Send the session's SET and USE again");
        }
        ServerConnection opened =
                ports.connect(account, remote.databaseFor(context).orElse(""), login.revision());
        server = opened;
        serverAccount = account;
        return opened;
    }

    private static Map<String, String> allSettings(QueryPacket query) {
        Map<String, String> all = new HashMap<>();
        for (QuerySetting setting : query.settings()) {
            all.put(setting.name(), setting.value());
        }
        return all;
    }

    private final class QueryContext extends StatementContext {
        final QueryPacket query;

        QueryContext(QueryPacket query, QueryTracker tracker) {
            super(
                    new Caller(login.user(), login.credentials(), List.of()),
                    tracker,
                    allSettings(query),
                    Optional.empty());
            this.query = query;
        }

        @Override
        RemoteSession session() {
            return session;
        }

        @Override
        void change(UnaryOperator<RemoteSession> change) {
            session = change.apply(session);
        }

        @Override
        Map<String, String> ownSettings() throws IOException {
            return query.ownSettings();
        }

        @Override
        Map<String, String> parameters() {
            Map<String, String> parameters = session.parameters();
            parameters.putAll(query.parameters());
            return parameters;
        }

        @Override
        boolean isReadOnly() {
            return false;
        }
    }
}
