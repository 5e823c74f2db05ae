package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.gateway.clickhouse.proxy.access.Caller;
import io.shardgate.gateway.clickhouse.proxy.scan.ScannedStatement;
import io.shardgate.http.ClickHouseRequest;
import io.shardgate.http.SessionStore;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The context of the statements of one HTTP request, whose session is kept under its {@code session_id}. */
final class RequestContext extends StatementContext implements AutoCloseable {

    private final ClickHouseRequest request;
    private final SessionStore<RemoteSession>.Handle stored;
    private RemoteSession session;

    RequestContext(ClickHouseRequest request, SessionStore<RemoteSession> sessions, QueryTracker tracker) {
        super(Caller.of(request.servletRequest()), tracker, request.settings(), request.database());
        this.request = request;
        givenSettings().remove(Caller.ROLE);
        // Without users, only the credentials tell callers apart.
        stored = request.openSession(
                sessions, List.of(caller().user().name(), caller().credentials()), RemoteSession.NEW);
        session = stored.session();
        request.takeParametersOf(session.parameters());
    }

    ClickHouseRequest request() {
        return request;
    }

    Duration sessionTimeout() {
        return stored.timeout();
    }

    /** The settings for a response that the gateway writes. The request's others may be ones that we do not know. */
    Settings resultSettings() {
        String name = FormatSettings.HTTP_COMPRESSION.name();
        String value = givenSettings().getOrDefault(name, session.settings().get(name));
        return value == null ? StatementSettings.DEFAULTS : StatementSettings.DEFAULTS.with(Map.of(name, value));
    }

    void endSession() {
        stored.end();
    }

    @Override
    RemoteSession session() {
        return session;
    }

    @Override
    void change(UnaryOperator<RemoteSession> change) {
        stored.update(change);
        session = change.apply(session);
    }

    @Override
    Map<String, String> ownSettings() {
        return givenSettings();
    }

    @Override
    Map<String, String> parameters() {
        return request.queryParameters();
    }

    @Override
    boolean isReadOnly() {
        return request.isReadOnly();
    }

    @Override
    void noteSuccess(ScannedStatement statement, byte[] text) {
        super.noteSuccess(statement, text);
        request.takeParametersOf(session.parameters());
    }

    @Override
    public void close() {
        stored.close();
    }
}
