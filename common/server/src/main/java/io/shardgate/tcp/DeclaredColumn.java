package io.shardgate.tcp;

import io.shardgate.sql.ast.ColumnDefinition.Kind;

/**
 * A column of a table, as SQL text.
 *
 * @param expression what follows the keyword of its kind, or an empty string
 */
public record DeclaredColumn(String name, String type, Kind kind, String expression) {}
