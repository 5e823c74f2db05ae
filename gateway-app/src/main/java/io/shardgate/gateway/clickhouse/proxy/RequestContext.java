package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.proxy.access.Caller;
import io.shardgate.gateway.clickhouse.proxy.scan.ScannedStatement;
import io.shardgate.gateway.clickhouse.proxy.scan.StatementKind;
import io.shardgate.http.ClickHouseRequest;
import io.shardgate.http.SessionStore;
import io.shardgate.interpreter.Session;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The context of one request's statements: its caller, its session, and the database and settings of its URL. Those of
 * the URL override the session's, until a {@code USE} or {@code SET} in the request's own script overrides them.
 */
final class RequestContext implements AutoCloseable {

    private final ClickHouseRequest request;
    private final Caller caller;
    private final SessionStore<RemoteSession>.Handle stored;
    private final Map<String, String> urlSettings;
    private Optional<String> urlDatabase;
    private RemoteSession session;

    RequestContext(ClickHouseRequest request, SessionStore<RemoteSession> sessions) {
        this.request = request;
        caller = Caller.of(request.servletRequest());
        urlDatabase = request.database();
        urlSettings = new HashMap<>(request.settings());
        urlSettings.remove(Caller.ROLE);
        // Without users, only the credentials tell callers apart.
        stored = request.openSession(sessions, List.of(caller.user(), caller.credentials()), RemoteSession.NEW);
        session = stored.session();
        request.takeParametersOf(session.parameters());
    }

    ClickHouseRequest request() {
        return request;
    }

    Caller caller() {
        return caller;
    }

    RemoteSession session() {
        return session;
    }

    Duration sessionTimeout() {
        return stored.timeout();
    }

    Map<String, String> urlSettings() {
        return urlSettings;
    }

    /** Empty if neither the request nor its session has chosen one. */
    Optional<String> database() {
        return urlDatabase.or(() -> Optional.of(session.database()).filter(name -> !name.isEmpty()));
    }

    boolean hasSetting(String name) {
        return urlSettings.containsKey(name) || session.settings().containsKey(name);
    }

    /** The context for a statement of our own. A setting that we cannot honour is refused only now. */
    Session ownSession() {
        Session own = Session.DEFAULT.withUser(caller.user());
        try {
            own = session.settings().isEmpty() ? own : own.after(new Statement.SetSettings(session.settings()));
        } catch (ShardgateException refusal) {
            throw refusal.withMessage(
                    "The gateway runs this statement itself, and cannot honour a SET of this session: "
                            + refusal.message());
        }
        return (request.isReadOnly() ? own.readOnly() : own).withSettings(urlSettings);
    }

    /** The settings for a response that the gateway writes. The request's others may be ones that we do not know. */
    Settings resultSettings() {
        String name = FormatSettings.HTTP_COMPRESSION.name();
        String value = urlSettings.getOrDefault(name, session.settings().get(name));
        return value == null ? StatementSettings.DEFAULTS : StatementSettings.DEFAULTS.with(Map.of(name, value));
    }

    void change(UnaryOperator<RemoteSession> change) {
        stored.update(change);
        session = change.apply(session);
    }

    /** Notes what a statement that has succeeded in ClickHouse has left in the session. */
    void noteSuccess(ScannedStatement statement, byte[] text) {
        if (statement.kind() == StatementKind.SESSION) {
            statement.usedDatabase().ifPresentOrElse(this::use, () -> noteSetOrUse(text));
        } else if (statement.changesIdentityOrTransaction()) {
            change(before -> before.withObstacle("it has begun a transaction or changed its user"));
        }
        statement
                .createdTemporaryTable()
                .ifPresent(name -> change(before -> name.isEmpty()
                        ? before.withObstacle("it has a temporary table whose name was a query parameter")
                        : before.withTemporaryTable(name, true)));
        statement
                .droppedTable()
                .filter(session.temporaryTables()::contains)
                .ifPresent(name -> change(before -> before.withTemporaryTable(name, false)));
    }

    void endSession() {
        stored.end();
    }

    @Override
    public void close() {
        stored.close();
    }

    private void use(String database) {
        urlDatabase = Optional.empty();
        change(before -> before.withDatabase(database));
    }

    private void noteSetOrUse(byte[] sql) {
        Statement statement;
        try {
            statement = new ScriptReader(new ByteArrayInputStream(sql), request.queryParameters(), Integer.MAX_VALUE)
                    .next();
        } catch (ShardgateException unreadable) {
            change(before -> before.withObstacle("it has run a SET that the gateway cannot read, such as SET ROLE"));
            return;
        }
        if (statement instanceof Statement.Use use) {
            use(use.database());
        } else if (statement instanceof Statement.SetSettings set) {
            urlSettings.keySet().removeAll(set.settings().keySet());
            change(before -> before.withSettings(set.settings()));
            request.takeParametersOf(session.parameters());
        }
    }
}
