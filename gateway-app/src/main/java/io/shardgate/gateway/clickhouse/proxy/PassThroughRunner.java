package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.auth.User;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.proxy.access.Caller;
import io.shardgate.gateway.clickhouse.proxy.relay.NativePorts;
import io.shardgate.gateway.clickhouse.proxy.scan.ScannedStatement;
import io.shardgate.gateway.clickhouse.proxy.scan.StatementKind;
import io.shardgate.gateway.clickhouse.proxy.upstream.Reply;
import io.shardgate.http.ClickHouseRequest;
import io.shardgate.http.ClickHouseResponse;
import io.shardgate.http.RequestBodyReceiver;
import io.shardgate.http.SessionStore;
import io.shardgate.http.SpooledRequestBody;
import io.shardgate.http.StatementRunner;
import io.shardgate.http.connection.ClientConnection;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.io.CountingInputStream;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.parser.ScriptReader;
import io.shardgate.tcp.TcpLogin;
import io.shardgate.tcp.TcpSession;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/**
 * The {@link StatementRunner} in front of ClickHouse. A request that is one statement, and not ours, streams through.
 * ClickHouse runs no scripts, so the statements of one are sent singly, and their results are joined as on our nodes.
 */
public final class PassThroughRunner implements StatementRunner {

    /** A script's results wait on the disk that the queue needs. */
    private static final long MAX_SCRIPT_RESULT_BYTES = 256 << 20;

    private final OwnStatements own;
    private final RemoteStatements remote;
    private final NativePorts nativePorts;
    private final ClickHouseCatalog catalog;
    private final RequestBodyReceiver receiver;
    private final RequestLimits limits;
    private final Path scratch;
    private final SessionStore<RemoteSession> sessions = new SessionStore<>(System::nanoTime);

    public PassThroughRunner(
            OwnStatements own,
            RemoteStatements remote,
            NativePorts nativePorts,
            ClickHouseCatalog catalog,
            RequestBodyReceiver receiver,
            RequestLimits limits,
            Path scratch) {
        this.own = own;
        this.remote = remote;
        this.nativePorts = nativePorts;
        this.catalog = catalog;
        this.receiver = receiver;
        this.limits = limits;
        this.scratch = scratch;
    }

    @Override
    public void run(ClickHouseRequest request, HttpServletResponse response, QueryTracker tracker) throws IOException {
        try (RequestContext context = new RequestContext(request, sessions, tracker);
                SpooledRequestBody body = request.receiveBody(receiver);
                ClickHouseResponse joined =
                        new ClickHouseResponse(request, (statement, changed) -> {}, body, scratch)) {
            new Run(context, body, joined, response).toEnd();
        }
    }

    /** Without users of its own, the gateway knows a caller by the name of their account in ClickHouse. */
    @Override
    public String nameOf(User user, HttpServletRequest request) {
        return user.equals(User.UNRESTRICTED) ? Caller.of(request).credentials().name() : user.name();
    }

    @Override
    public TcpSession connect(TcpLogin login) {
        return new PassThroughSession(own, remote, nativePorts, catalog, limits, login);
    }

    /** The run of one request's statements. */
    private final class Run {
        private final RequestContext context;
        private final SpooledRequestBody body;
        private final ClickHouseResponse joined;
        private final HttpServletResponse response;
        private final ScriptReader script;
        private int done;
        private long resultBytes;
        private boolean isAnswered;

        Run(RequestContext context, SpooledRequestBody body, ClickHouseResponse joined, HttpServletResponse response)
                throws IOException {
            this.context = context;
            this.body = body;
            this.joined = joined;
            this.response = response;
            script = context.request().script(body.open(), limits.statementBytes());
        }

        void toEnd() throws IOException {
            try {
                while (!isAnswered && script.hasNext()) {
                    runNext();
                    context.tracker().succeeded();
                    done++;
                }
            } catch (ShardgateException failure) {
                throw failure.withMessage(Interpreter.failurePrefix(done) + failure.message());
            }
            if (done == 0) {
                throw ErrorCode.SYNTAX_ERROR.exception("Empty query");
            }
            if (context.request().closesSession()) {
                context.endSession();
            }
            if (!isAnswered) {
                joined.send(response, context.resultSettings());
            }
        }

        private void runNext() throws IOException {
            ScannedStatement statement = new ScannedStatement(
                    script::peek, own.systemTables(), context.database().orElse(""));
            if (statement.kind() == StatementKind.OURS) {
                context.request().form().checkHasNoFiles();
                own.runNext(script, context, joined);
                remote.keepSessionAlive(context);
                return;
            }
            byte[] text = script.nextUnparsed(statement.length());
            context.beginPassing(statement, text);
            String queryId = context.request().queryId().orElseGet(() -> response.getHeader("X-ClickHouse-Query-Id"));
            if (done == 0 && !script.hasNext()) {
                ClientConnection client = ClientConnection.of(context.request().servletRequest());
                remote.run(
                        statement,
                        text,
                        context,
                        queryId,
                        login -> ForwardedCalls.ofRequest(context, login, body.received()),
                        (reply, result) -> ResponseRelay.stream(reply, result, response, client));
                isAnswered = true;
            } else {
                remote.run(
                        statement,
                        text,
                        context,
                        queryId,
                        login -> ForwardedCalls.ofStatement(context, login, text),
                        this::join);
            }
        }

        private void join(Reply reply, InputStream result) {
            try {
                if (!reply.isSuccess()) {
                    ResponseRelay.fail(reply, result, Interpreter.failurePrefix(done), response);
                    isAnswered = true;
                    return;
                }
                long before = resultBytes;
                joined.append(new CountingInputStream(result) {
                    @Override
                    protected void onBytesRead(long total) {
                        resultBytes = before + total;
                        if (resultBytes > MAX_SCRIPT_RESULT_BYTES) {
                            throw ErrorCode.TOO_MANY_ROWS_OR_BYTES.exception(
                                    "The results of a script may have " + MAX_SCRIPT_RESULT_BYTES
                                            + " bytes. Send this statement alone, and its result streams");
                        }
                    }
                });
                if (resultBytes > before) {
                    ResponseRelay.copyFormat(reply, response);
                }
            } catch (IOException cutOff) {
                throw ErrorCode.ABORTED.exception(
                        "The answer of ClickHouse at " + reply.server() + " was cut off. The statement may have run",
                        cutOff);
            }
        }
    }
}
