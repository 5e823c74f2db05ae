package io.shardgate.sql.ast;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code ENGINE} and the clauses that follow it. A key is the list of its tuple's elements, so
 * {@code tuple()} is an empty list.
 *
 * @param orderBy the ORDER BY key, or else the PRIMARY KEY, or null if the table has neither clause
 */
public record StorageDefinition(
        String engine,
        List<Expression> arguments,
        List<Expression> partitionBy,
        @Nullable List<Expression> orderBy,
        Map<String, String> settings) {}
