package io.shardgate.insert.skipped;

import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.UUID;

/**
 * Describes the bad rows of one insert.
 *
 * @param id is the same for an insert and its retries
 * @param keptRows how many of the rows, from the first on, there was room for
 * @param bytes the size of the kept rows with their reasons
 * @param reason why the first row was skipped
 */
public record SkippedRowEntry(
        String id,
        UUID insertId,
        String database,
        String table,
        String user,
        String format,
        Instant skippedAt,
        long rows,
        long keptRows,
        long bytes,
        String reason) {
    public TableName tableName() {
        return new TableName(database, table);
    }

    /** The entry's place in a listing, which has the newest first. Places compare as text. */
    public String cursor() {
        long micros = ChronoUnit.MICROS.between(Instant.EPOCH, skippedAt);
        return HexFormat.of().toHexDigits(Long.MAX_VALUE - micros) + id;
    }
}
