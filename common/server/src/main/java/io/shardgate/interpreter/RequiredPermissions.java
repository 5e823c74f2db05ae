package io.shardgate.interpreter;

import io.shardgate.auth.Permission;
import io.shardgate.interpreter.grants.StatementGrants;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.Set;
import java.util.function.Supplier;

/** Says which {@link Permission} a statement or a table requires. Whatever is not listed requires the strictest. */
public final class RequiredPermissions {
    private static final Set<String> SCHEMA_TABLES = Set.of(
            "one",
            "databases",
            "tables",
            "dropped_tables",
            "detached_tables",
            "columns",
            "settings",
            "merge_tree_settings",
            "replicated_merge_tree_settings",
            "functions",
            "aggregate_function_combinators",
            "table_functions",
            "table_engines",
            "data_type_families",
            "formats",
            "keywords",
            "completions");

    private RequiredPermissions() {}

    /** Throws unless the session's user has the role and the grants that the statement needs. */
    public static void check(Statement statement, Session session, Supplier<Schema> schemas) {
        session.user().require(toRun(statement));
        new StatementGrants(session.user(), session.database(), schemas).check(statement);
    }

    /** Throws unless the session's user may open the table in a query. */
    static void checkRead(TableName table, Session session, Supplier<Schema> schemas) {
        session.user().require(toRead(table));
        new StatementGrants(session.user(), session.database(), schemas).requireReadable(table);
    }

    /** A query also requires {@link #toRead} for each table that it opens. */
    static Permission toRun(Statement statement) {
        if (statement instanceof Statement.InsertData || statement instanceof Statement.InsertSelect) {
            return Permission.INSERT;
        }
        boolean changesNothing = statement instanceof Statement.Query
                || statement instanceof Statement.Describe
                || statement instanceof Statement.Exists
                || statement instanceof Statement.ShowCreate
                || statement instanceof Statement.ShowDatabases
                || statement instanceof Statement.ShowTables
                || statement instanceof Statement.SetSettings
                || statement instanceof Statement.Use
                // Whose queries a user may kill is decided for each of them.
                || statement instanceof Statement.KillQuery;
        return changesNothing ? Permission.DESCRIBE : Permission.ADMINISTER;
    }

    public static Permission toRead(TableName table) {
        return table.database().equals(Schema.SYSTEM_DATABASE) && SCHEMA_TABLES.contains(table.table())
                ? Permission.DESCRIBE
                : Permission.READ;
    }
}
