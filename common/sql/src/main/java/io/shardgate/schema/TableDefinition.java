package io.shardgate.schema;

import static java.util.stream.Collectors.joining;

import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table or materialized view as DDL declared it, before it is compiled into a {@link Table}.
 *
 * @param id identifies the table's stored rows. TRUNCATE draws a new ID, which empties the table everywhere at once.
 * @param view the query that feeds the table, if it is a materialized view
 */
public record TableDefinition(
        UUID id,
        TableName name,
        List<ColumnDefinition> columns,
        List<String> indexes,
        StorageDefinition storage,
        String comment,
        TableHistory history,
        @Nullable MaterializedView view) {

    /** The CREATE statement that would make this table. */
    public String createStatement() {
        String elements = Stream.concat(
                        columns.stream().map(SqlPrinter::print),
                        indexes.stream().map(index -> "INDEX " + index))
                .collect(joining(", "));
        if (view != null) {
            return "CREATE MATERIALIZED VIEW " + SqlPrinter.print(name)
                    + (view.hasOwnEngine()
                            ? " (" + elements + ") " + SqlPrinter.print(storage)
                            : " TO " + SqlPrinter.print(view.target()) + " (" + elements + ")")
                    + " AS " + SqlPrinter.print(view.select());
        }
        return "CREATE TABLE " + SqlPrinter.print(name) + " (" + elements + ") " + SqlPrinter.print(storage)
                + (comment.isEmpty() ? "" : " COMMENT " + SqlPrinter.quoteString(comment));
    }

    TableDefinition withId(UUID newId) {
        return new TableDefinition(newId, name, columns, indexes, storage, comment, history, view);
    }

    TableDefinition withHistory(TableHistory changed) {
        return new TableDefinition(id, name, columns, indexes, storage, comment, changed, view);
    }

    TableDefinition withColumn(int position, ColumnDefinition column) {
        List<ColumnDefinition> extended = new ArrayList<>(columns);
        extended.add(position, column);

        return new TableDefinition(id, name, extended, indexes, storage, comment, history, view);
    }

    TableDefinition withSettings(Map<String, String> changes) {
        Map<String, String> settings = new TreeMap<>(storage.settings());
        settings.putAll(changes);
        StorageDefinition changed = new StorageDefinition(
                storage.engine(), storage.arguments(), storage.partitionBy(), storage.orderBy(), settings);
        return new TableDefinition(id, name, columns, indexes, changed, comment, history, view);
    }
}
