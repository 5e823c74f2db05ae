package io.shardgate.insert.skipped;

import io.shardgate.sql.ast.TableName;
import java.time.Instant;

/**
 * The sums of one table's entries.
 *
 * @param rows the rows that are kept
 * @param notKeptRows the rows that found no room since the process started, or since the table's entries were discarded
 * @param reason why the first row of the newest insert was skipped
 */
public record SkippedRowTotals(
        String database,
        String table,
        long entries,
        long rows,
        long bytes,
        long notKeptRows,
        Instant newestAt,
        String reason) {
    static SkippedRowTotals ofKept(SkippedRowEntry entry) {
        return new SkippedRowTotals(
                entry.database(),
                entry.table(),
                1,
                entry.keptRows(),
                entry.bytes(),
                0,
                entry.skippedAt(),
                entry.reason());
    }

    static SkippedRowTotals ofNotKept(SkippedRowEntry entry, long rows) {
        return new SkippedRowTotals(entry.database(), entry.table(), 0, 0, 0, rows, entry.skippedAt(), entry.reason());
    }

    public TableName tableName() {
        return new TableName(database, table);
    }

    public SkippedRowTotals plus(SkippedRowTotals other) {
        SkippedRowTotals newer = other.newestAt.isAfter(newestAt) ? other : this;
        return new SkippedRowTotals(
                database,
                table,
                entries + other.entries,
                rows + other.rows,
                bytes + other.bytes,
                notKeptRows + other.notKeptRows,
                newer.newestAt,
                newer.reason);
    }
}
