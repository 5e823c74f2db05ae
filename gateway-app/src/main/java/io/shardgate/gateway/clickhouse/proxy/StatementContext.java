package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.proxy.access.Caller;
import io.shardgate.gateway.clickhouse.proxy.scan.ScannedStatement;
import io.shardgate.gateway.clickhouse.proxy.scan.StatementKind;
import io.shardgate.interpreter.Session;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.querylog.StatementFacts;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The context of the statements of one HTTP request or native query: the caller, the session, and the database and
 * settings that were given with it. Those override the session's, until a {@code USE} or {@code SET} in the same script
 * overrides them.
 */
abstract class StatementContext {

    private final Caller caller;
    private final QueryTracker tracker;
    private final Map<String, String> givenSettings;
    private Optional<String> givenDatabase;

    StatementContext(
            Caller caller, QueryTracker tracker, Map<String, String> givenSettings, Optional<String> givenDatabase) {
        this.caller = caller;
        this.tracker = tracker;
        this.givenSettings = new HashMap<>(givenSettings);
        this.givenDatabase = givenDatabase;
    }

    abstract RemoteSession session();

    abstract void change(UnaryOperator<RemoteSession> change);

    /** Those of the given settings that a statement of our own must honour. */
    abstract Map<String, String> ownSettings() throws IOException;

    /** The values of the placeholders. */
    abstract Map<String, String> parameters();

    abstract boolean isReadOnly();

    final Caller caller() {
        return caller;
    }

    final QueryTracker tracker() {
        return tracker;
    }

    /** Lists a statement as running, which ClickHouse is to run and to log. */
    final void beginPassing(ScannedStatement statement, byte[] text) {
        tracker.begin(StatementFacts.passedThrough(
                text,
                statement.kind() == StatementKind.READ,
                database().orElse(Schema.DEFAULT_DATABASE),
                givenSettings));
    }

    final Map<String, String> givenSettings() {
        return givenSettings;
    }

    /** Empty if neither the request nor its session has chosen one. */
    Optional<String> database() {
        return givenDatabase.or(() -> Optional.of(session().database()).filter(name -> !name.isEmpty()));
    }

    boolean hasSetting(String name) {
        return givenSettings.containsKey(name) || session().settings().containsKey(name);
    }

    /** The context for a statement of our own. A setting that we cannot honour is refused only now. */
    Session ownSession() throws IOException {
        Session own = Session.DEFAULT.withUser(caller.user()).withTracker(tracker);
        try {
            own = session().settings().isEmpty()
                    ? own
                    : own.after(new Statement.SetSettings(session().settings()));
        } catch (ShardgateException refusal) {
            throw refusal.withMessage(
                    "The gateway runs this statement itself, and cannot honour a SET of this session: "
                            + refusal.message());
        }
        return (isReadOnly() ? own.readOnly() : own).withSettings(ownSettings());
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
                .filter(session().temporaryTables()::contains)
                .ifPresent(name -> change(before -> before.withTemporaryTable(name, false)));
    }

    private void use(String database) {
        givenDatabase = Optional.empty();
        change(before -> before.withDatabase(database));
    }

    private void noteSetOrUse(byte[] sql) {
        Statement statement;
        try {
            statement = new ScriptReader(new ByteArrayInputStream(sql), parameters(), Integer.MAX_VALUE).next();
        } catch (ShardgateException unreadable) {
            change(before -> before.withObstacle("it has run a SET that the gateway cannot read, such as SET ROLE"));
            return;
        }
        if (statement instanceof Statement.Use use) {
            use(use.database());
        } else if (statement instanceof Statement.SetSettings set) {
            givenSettings.keySet().removeAll(set.settings().keySet());
            change(before -> before.withSettings(set.settings()));
        }
    }
}
