package io.shardgate.querylog;

import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A statement that has ended, or the sum of several inserts. It is part of the stored format.
 *
 * @param time when it ended
 * @param failure null if it has succeeded
 */
public record QueryLogEntry(
        Instant time,
        Instant startTime,
        long durationMicros,
        QueryOrigin origin,
        StatementDescription statement,
        long statements,
        long writtenRows,
        long resultRows,
        long resultBytes,
        @Nullable Failure failure) {
    private static final int FIXED_BYTES = 600;

    public record Failure(int code, String message, boolean beforeStart) {}

    /** Roughly what it takes on the heap. */
    int weight() {
        int chars = statement.text().length()
                + origin.queryId().length()
                + origin.userAgent().length()
                + (failure == null ? 0 : failure.message().length());
        for (TableName table : statement.tables()) {
            chars += 64 + table.database().length() + table.table().length();
        }
        for (Map.Entry<String, String> setting : statement.settings().entrySet()) {
            chars += 64 + setting.getKey().length() + setting.getValue().length();
        }
        return FIXED_BYTES + 2 * chars;
    }
}
