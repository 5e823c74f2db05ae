package io.shardgate.schema;

import static java.util.stream.Collectors.joining;

import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table or view as DDL declared it, before it is compiled into a {@link Table}.
 *
 * @param id identifies the table's stored rows. TRUNCATE draws a new ID, which empties the table everywhere at once.
 * @param view the query that feeds the table, if it is a materialized view
 */
public record TableDefinition(
        UUID id,
        TableName name,
        List<ColumnDefinition> columns,
        List<TableElement> elements,
        StorageDefinition storage,
        String comment,
        TableHistory history,
        @Nullable MaterializedView view) {

    /** The CREATE statement that would make this table. */
    public String createStatement() {
        String list = Stream.concat(
                        columns.stream().map(SqlPrinter::print),
                        elements.stream().map(SqlPrinter::print))
                .collect(joining(", ", " (", ")"));
        String ending = comment.isEmpty() ? "" : " COMMENT " + SqlPrinter.quoteString(comment);
        if (view != null) {
            return "CREATE MATERIALIZED VIEW " + SqlPrinter.print(name)
                    + (view.hasOwnEngine()
                            ? list + " " + SqlPrinter.print(storage)
                            : " TO " + SqlPrinter.print(view.target()) + list)
                    + ending + " AS " + SqlPrinter.print(view.select());
        }
        if (storage.engine().equals(OrdinaryView.ENGINE)) {
            return "CREATE VIEW " + SqlPrinter.print(name) + list + ending + " AS "
                    + SqlPrinter.print(OrdinaryView.selectIn(storage));
        }
        return "CREATE TABLE " + SqlPrinter.print(name) + list + " " + SqlPrinter.print(storage) + ending;
    }

    TableColumns compileColumns() {
        return new TableColumns(columns, history.columnIds(), history.columns());
    }

    public TableDefinition withView(MaterializedView changed) {
        return new TableDefinition(id, name, columns, elements, storage, comment, history, changed);
    }

    /** Whether the table or one of its columns declares a TTL. */
    public boolean hasTtl() {
        return !storage.ttl().isEmpty() || columns.stream().anyMatch(column -> column.ttl() != null);
    }

    /** The name that goes into the tokens of blocks. A rename leaves it alone, so that a retry is still recognised. */
    public TableName nameInTokens() {
        return history.firstName() == null ? name : history.firstName();
    }

    public TableDefinition withId(UUID newId) {
        return new TableDefinition(newId, name, columns, elements, storage, comment, history, view);
    }

    public TableDefinition withHistory(TableHistory changed) {
        return new TableDefinition(id, name, columns, elements, storage, comment, changed, view);
    }

    public TableDefinition withDeclarations(
            List<ColumnDefinition> newColumns,
            List<TableElement> newElements,
            StorageDefinition newStorage,
            String newComment) {
        return new TableDefinition(id, name, newColumns, newElements, newStorage, newComment, history, view);
    }
}
