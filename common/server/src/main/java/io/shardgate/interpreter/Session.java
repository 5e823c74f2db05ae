package io.shardgate.interpreter;

import io.shardgate.auth.User;
import io.shardgate.concurrent.Cancellation;
import io.shardgate.error.ErrorCode;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.schema.Schema;
import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Statement;
import java.util.HashMap;
import java.util.Map;

/**
 * The context of a statement: its user, and the database and settings that {@code USE} and {@code SET} have chosen.
 *
 * @param parameters the values that {@code SET param_NAME} has given to placeholders
 * @param tracker follows the statements of the current request
 */
public record Session(
        String database, Settings settings, User user, Map<String, String> parameters, QueryTracker tracker) {
    public static final Session DEFAULT = new Session(
            Schema.DEFAULT_DATABASE, StatementSettings.DEFAULTS, User.UNRESTRICTED, Map.of(), QueryTracker.NONE);

    /** A URL's parameter or a SET's name that starts with this gives the value of a placeholder. */
    public static final String PARAMETER_PREFIX = "param_";

    private static final int MAX_PARAMETERS = 1000;

    public Session withSettings(Map<String, String> changes) {
        return new Session(database, ReadOnlyMode.change(settings, changes), user, parameters, tracker);
    }

    /** Returns this session as a GET request has it. */
    public Session readOnly() {
        return new Session(database, ReadOnlyMode.atLeastReadOnly(settings), user, parameters, tracker);
    }

    public Session withDatabase(String otherDatabase) {
        return new Session(otherDatabase, settings, user, parameters, tracker);
    }

    public Session withUser(User otherUser) {
        return new Session(database, settings, otherUser, parameters, tracker);
    }

    public Session withTracker(QueryTracker other) {
        return new Session(database, settings, user, parameters, other);
    }

    /** Ends the queries of the current statement. */
    public Cancellation cancellation() {
        return tracker.cancellation();
    }

    /** Returns this session as the statement leaves it. Only {@code SET} and {@code USE} change it. */
    public Session after(Statement statement) {
        if (statement instanceof Statement.SetSettings set) {
            return assign(set.settings());
        }
        return statement instanceof Statement.Use use ? withDatabase(use.database()) : this;
    }

    private Session assign(Map<String, String> assignments) {
        Map<String, String> changes = new HashMap<>();
        Map<String, String> values = new HashMap<>(parameters);
        assignments.forEach((name, value) -> {
            if (!name.startsWith(PARAMETER_PREFIX)) {
                changes.put(name, value);
            } else if (value.equals(Settings.DEFAULT)) {
                values.remove(name.substring(PARAMETER_PREFIX.length()));
            } else {
                values.put(name.substring(PARAMETER_PREFIX.length()), value);
            }
        });
        if (values.size() > MAX_PARAMETERS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("A session has at most " + MAX_PARAMETERS + " query parameters");
        }
        return new Session(database, settings, user, Map.copyOf(values), tracker).withSettings(changes);
    }
}
