package io.shardgate.tcp;

import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.settings.RequestLimits;
import java.io.IOException;

/** Runs a connection's statements in Shardgate's own {@link Interpreter}. */
public final class InterpretingSession implements TcpSession {
    private final Interpreter interpreter;
    private final RequestLimits limits;
    private final TcpLogin login;
    private Session session;

    public InterpretingSession(Interpreter interpreter, RequestLimits limits, TcpLogin login) {
        this.interpreter = interpreter;
        this.limits = limits;
        this.login = login;
        Session ofUser = Session.DEFAULT.withUser(login.user());
        session = login.database().isEmpty() ? ofUser : ofUser.withDatabase(login.database());
    }

    @Override
    public void run(QueryPacket query, TcpExchange exchange) throws IOException {
        session = session.withUser(login.user());
        exchange.onSessionChange(statement -> session = session.after(statement));
        interpreter.run(
                exchange.script(session.parameters(), limits.statementBytes()),
                session.withSettings(query.ownSettings()).withTracker(exchange.tracker()),
                exchange);
    }
}
