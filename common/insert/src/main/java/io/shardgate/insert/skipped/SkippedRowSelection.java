package io.shardgate.insert.skipped;

import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses entries. A condition that is null holds for all.
 *
 * @param until the latest time of a chosen entry
 * @param after the {@linkplain SkippedRowEntry#cursor cursor} of the last entry on the page before
 */
public record SkippedRowSelection(
        @Nullable String id,
        @Nullable Set<TableName> tables,
        @Nullable Instant until,
        @Nullable String after,
        int limit) {
    public static SkippedRowSelection ofId(String id) {
        return new SkippedRowSelection(id, null, null, null, 1);
    }

    public static SkippedRowSelection ofTable(TableName table, @Nullable Instant until) {
        return new SkippedRowSelection(null, Set.of(table), until, null, Integer.MAX_VALUE);
    }

    public static SkippedRowSelection ofPage(Set<TableName> tables, @Nullable String after, int limit) {
        return new SkippedRowSelection(null, tables, null, after, limit);
    }

    boolean matches(SkippedRowEntry entry) {
        return (id == null || id.equals(entry.id()))
                && (tables == null || tables.contains(entry.tableName()))
                && (until == null || !entry.skippedAt().isAfter(until))
                && (after == null || entry.cursor().compareTo(after) > 0);
    }
}
