package io.shardgate.interpreter;

import io.shardgate.auth.User;
import io.shardgate.schema.Schema;
import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Statement;
import java.util.Map;

/** The context of a statement: its user, and the database and settings that {@code USE} and {@code SET} have chosen. */
public record Session(String database, Settings settings, User user) {
    public static final Session DEFAULT =
            new Session(Schema.DEFAULT_DATABASE, StatementSettings.DEFAULTS, User.UNRESTRICTED);

    public Session withSettings(Map<String, String> changes) {
        return new Session(database, ReadOnlyMode.change(settings, changes), user);
    }

    /** Returns this session as a GET request has it. */
    public Session readOnly() {
        return new Session(database, ReadOnlyMode.atLeastReadOnly(settings), user);
    }

    public Session withDatabase(String otherDatabase) {
        return new Session(otherDatabase, settings, user);
    }

    public Session withUser(User otherUser) {
        return new Session(database, settings, otherUser);
    }

    /** Returns this session as the statement leaves it. Only {@code SET} and {@code USE} change it. */
    public Session after(Statement statement) {
        if (statement instanceof Statement.SetSettings set) {
            return withSettings(set.settings());
        }
        return statement instanceof Statement.Use use ? withDatabase(use.database()) : this;
    }
}
