package io.shardgate.sql.ast;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code ENGINE} and the clauses that follow it. Keys are lists: a tuple is unwrapped, {@code tuple()} is
 * empty, and a PRIMARY KEY stands in for an absent ORDER BY.
 *
 * @param orderBy null if neither clause is given
 */
public record StorageDefinition(
        String engine,
        List<Expression> arguments,
        List<Expression> partitionBy,
        @Nullable List<Expression> orderBy,
        Map<String, String> settings) {}
