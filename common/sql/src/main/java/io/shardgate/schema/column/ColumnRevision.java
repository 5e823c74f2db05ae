package io.shardgate.schema.column;

import static java.util.stream.Collectors.toSet;

import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one ALTER replaced of a table's columns, so that rows from before it can still be read as they were meant. Adding
 * a column makes no revision, and neither does a comment or a codec. The component names are a stored format.
 *
 * @param until the schema version that the ALTER made
 * @param lastId the highest ID that the table had given out before
 * @param columns the columns that were dropped, renamed, moved or redefined, in the order of their former positions
 * @param sortKey the former ORDER BY, if the ALTER changed it
 */
public record ColumnRevision(
        long until,
        int lastId,
        List<FormerColumn> columns,
        @Nullable List<String> sortKey) {
    /**
     * @param addedAt the schema version that added the column, or 0 if the table was created with it
     * @param expression the text of its default, or an empty string
     */
    public record FormerColumn(
            int id,
            int position,
            long addedAt,
            String name,
            String type,
            ColumnDefinition.Kind kind,
            String expression) {
        public static FormerColumn of(ColumnDefinition column, int id, int position, long addedAt) {
            Expression expression = column.expression();
            return new FormerColumn(
                    id,
                    position,
                    addedAt,
                    column.name(),
                    column.type().toString(),
                    column.kind(),
                    expression == null ? "" : SqlPrinter.print(expression));
        }

        public ColumnDefinition definition() {
            return ColumnDefinition.of(new Field(name, SqlParser.type(type)))
                    .withExpression(kind, expression.isEmpty() ? null : SqlParser.expression(expression));
        }
    }

    /** Undoes this revision on the columns as it left them, and leaves out those that were added since. */
    List<ColumnDefinition> columnsBefore(List<ColumnDefinition> after, ColumnIds ids) {
        Set<Integer> replaced = replacedIds();
        List<ColumnDefinition> before = new ArrayList<>(after);
        before.removeIf(column -> ids.idOf(column.name()) > lastId || replaced.contains(ids.idOf(column.name())));
        columns.forEach(column -> before.add(column.position(), column.definition()));
        return before;
    }

    ColumnIds idsBefore(ColumnIds after) {
        Set<Integer> replaced = replacedIds();
        Map<String, Integer> byName = new HashMap<>(after.byName());
        byName.values().removeIf(id -> id > lastId || replaced.contains(id));
        columns.forEach(column -> byName.put(column.name(), column.id()));
        return new ColumnIds(byName, after.originalNames().subList(0, lastId));
    }

    private Set<Integer> replacedIds() {
        return columns.stream().map(FormerColumn::id).collect(toSet());
    }
}
