package io.shardgate.interpreter;

import static java.util.stream.Collectors.joining;

import io.shardgate.schema.Table;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A table as {@code system.tables} and {@code system.columns} list it.
 *
 * @param created the table in the schema, or nothing for a system table
 */
record ListedTable(TableName name, String engine, List<ColumnDefinition> columns, Optional<Table> created) {
    static ListedTable of(Table table) {
        return new ListedTable(
                table.name(),
                table.definition().storage().engine(),
                table.definition().columns(),
                Optional.of(table));
    }

    /** Tools tell a system table by its engine, which is named after the table: {@code SystemDataTypeFamilies}. */
    static ListedTable of(SystemTable table) {
        String engine = Stream.of(table.name().split("_", -1))
                .map(word -> Character.toUpperCase(word.charAt(0)) + word.substring(1))
                .collect(joining("", "System", ""));
        return new ListedTable(table.fullName(), engine, table.columns(), Optional.empty());
    }

    /** Returns a part of the table's definition. It is empty for a system table, which has none. */
    String text(Function<Table, String> part) {
        return created.map(part).orElse("");
    }
}
