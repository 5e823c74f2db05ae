package io.shardgate.http;

import io.shardgate.auth.User;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.Statement;
import io.shardgate.tcp.InterpretingSession;
import io.shardgate.tcp.TcpLogin;
import io.shardgate.tcp.TcpSession;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/** Runs every statement in Shardgate's own {@link Interpreter}. */
public final class InterpretingRunner implements StatementRunner {

    private final Interpreter interpreter;
    private final RequestBodyReceiver receiver;
    private final RequestLimits limits;
    private final Path scratch;
    private final SessionStore<Session> sessions = new SessionStore<>(System::nanoTime);

    public InterpretingRunner(
            Interpreter interpreter, RequestBodyReceiver receiver, RequestLimits limits, Path scratch) {
        this.interpreter = interpreter;
        this.receiver = receiver;
        this.limits = limits;
        this.scratch = scratch;
    }

    @Override
    public void run(ClickHouseRequest request, HttpServletResponse response, QueryTracker tracker) throws IOException {
        request.form().checkHasNoFiles();
        User user = RequestUser.of(request.servletRequest());
        try (SessionStore<Session>.Handle session =
                        request.openSession(sessions, user.name(), Session.DEFAULT.withUser(user));
                SpooledRequestBody body = request.receiveBody(receiver)) {
            Session start = request.applyTo(session.session().withUser(user));
            request.takeParametersOf(start.parameters());
            BiConsumer<Statement, Session> onSessionChange = (statement, changed) -> {
                session.update(stored -> stored.after(statement));
                request.takeParametersOf(changed.parameters());
            };
            try (ClickHouseResponse answer = new ClickHouseResponse(request, onSessionChange, body, scratch)) {
                interpreter.run(
                        request.script(body.open(), limits.statementBytes()), start.withTracker(tracker), answer);
                if (request.closesSession()) {
                    session.end();
                }
                answer.send(response, start.settings());
            }
        }
    }

    @Override
    public TcpSession connect(TcpLogin login) {
        return new InterpretingSession(interpreter, limits, login);
    }
}
