package io.shardgate.sql.ast;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code ENGINE} and the clauses that follow it. A key is the list of its tuple's elements, so
 * {@code tuple()} is an empty list.
 *
 * @param orderBy the ORDER BY key, or else the PRIMARY KEY, or null if the table has neither clause
 * @param descending the positions in {@code orderBy} that say DESC
 * @param primaryKey the PRIMARY KEY if it is shorter than ORDER BY. It only says how far MODIFY ORDER BY may cut that.
 */
public record StorageDefinition(
        String engine,
        List<Expression> arguments,
        List<Expression> partitionBy,
        @Nullable List<Expression> orderBy,
        Set<Integer> descending,
        @Nullable List<Expression> primaryKey,
        @Nullable Expression sampleBy,
        List<TtlRule> ttl,
        Map<String, String> settings) {

    /** An engine without arguments or clauses. */
    public static StorageDefinition of(String engine) {
        return new StorageDefinition(engine, List.of(), List.of(), null, Set.of(), null, null, List.of(), Map.of());
    }

    public @Nullable List<Expression> primaryKeyOrSortKey() {
        return primaryKey == null ? orderBy : primaryKey;
    }

    public StorageDefinition withArguments(List<Expression> changed) {
        return new StorageDefinition(
                engine, changed, partitionBy, orderBy, descending, primaryKey, sampleBy, ttl, settings);
    }

    public StorageDefinition withSampleBy(@Nullable Expression changed) {
        return new StorageDefinition(
                engine, arguments, partitionBy, orderBy, descending, primaryKey, changed, ttl, settings);
    }

    public StorageDefinition withOrderBy(List<Expression> key, Set<Integer> descendingInKey) {
        return new StorageDefinition(
                engine, arguments, partitionBy, key, descendingInKey, primaryKey, sampleBy, ttl, settings);
    }

    public StorageDefinition withPrimaryKey(@Nullable List<Expression> key) {
        return new StorageDefinition(engine, arguments, partitionBy, orderBy, descending, key, sampleBy, ttl, settings);
    }

    public StorageDefinition withTtl(List<TtlRule> changed) {
        return new StorageDefinition(
                engine, arguments, partitionBy, orderBy, descending, primaryKey, sampleBy, changed, settings);
    }

    public StorageDefinition withSettings(Map<String, String> changed) {
        return new StorageDefinition(
                engine, arguments, partitionBy, orderBy, descending, primaryKey, sampleBy, ttl, changed);
    }
}
