package io.shardgate.query.context;

import io.shardgate.concurrent.Cancellation;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;

/**
 * The environment of one query: its default database, its user, its settings, its time and the tables that it can read.
 *
 * @param tables looks up a name whose database is filled in, and throws UNKNOWN_TABLE if there is no such table
 * @param keepsRowOrder whether joins and {@code IN} keep the order of their inputs, which costs a sort. Replicas that each
 *     run a materialized view need that to store the same rows.
 */
public record QueryContext(
        String database,
        String user,
        Settings settings,
        Instant now,
        Function<TableName, Relation> tables,
        boolean keepsRowOrder,
        Cancellation cancellation) {
    /** The user of a query that no session runs. A materialized view must give the same rows whoever inserts. */
    private static final String DEFAULT_USER = "default";

    public QueryContext(
            String database,
            Settings settings,
            Instant now,
            Function<TableName, Relation> tables,
            boolean keepsRowOrder) {
        this(database, DEFAULT_USER, settings, now, tables, keepsRowOrder, Cancellation.NEVER);
    }

    public QueryContext(String database, Settings settings, Instant now, Function<TableName, Relation> tables) {
        this(database, settings, now, tables, false);
    }

    public QueryContext withUser(String name) {
        return new QueryContext(database, name, settings, now, tables, keepsRowOrder, cancellation);
    }

    /**
     * Returns the context for the query of a view. Its joins follow ClickHouse's default whoever reads it or inserts
     * into its source, because the types of its columns were fixed when it was created.
     */
    public QueryContext forView() {
        return new QueryContext(
                database,
                user,
                settings.with(Map.of(SelectSettings.JOIN_USE_NULLS.name(), "0")),
                now,
                tables,
                keepsRowOrder,
                cancellation);
    }
}
