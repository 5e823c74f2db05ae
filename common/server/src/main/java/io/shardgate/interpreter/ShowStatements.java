package io.shardgate.interpreter;

import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Rewrites {@code SHOW} and {@code EXISTS} as the {@code SELECT} queries that answer them. */
final class ShowStatements {
    private ShowStatements() {}

    static Optional<Statement.Query> asQuery(
            Statement statement, String database, Supplier<Schema> schemas, SystemDatabase system) {
        if (statement instanceof Statement.Exists exists) {
            TableName name = exists.table().inDatabase(database);
            boolean found =
                    system.find(name).isPresent() || schemas.get().tables().containsKey(name);
            return query("SELECT " + (found ? 1 : 0) + " AS result", exists.format());
        }
        if (statement instanceof Statement.ShowCreate show) {
            String text = schemas.get()
                    .table(show.table().inDatabase(database))
                    .definition()
                    .createStatement();
            return query("SELECT " + SqlPrinter.quoteString(text) + " AS statement", show.format());
        }
        if (statement instanceof Statement.ShowDatabases show) {
            return query(
                    "SELECT name FROM system.databases WHERE name LIKE " + SqlPrinter.quoteString(show.like())
                            + " ORDER BY name",
                    show.format());
        }
        if (statement instanceof Statement.ShowTables show) {
            String listed = show.database().isEmpty() ? database : show.database();
            schemas.get().checkDatabase(listed);
            return query(
                    "SELECT name" + (show.full() ? ", engine" : "") + " FROM system.tables WHERE database = "
                            + SqlPrinter.quoteString(listed) + " AND name LIKE " + SqlPrinter.quoteString(show.like())
                            + " ORDER BY name",
                    show.format());
        }
        return Optional.empty();
    }

    private static Optional<Statement.Query> query(String sql, String format) {
        return Optional.of(new Statement.Query(SqlParser.select(sql), Map.of(), format));
    }
}
