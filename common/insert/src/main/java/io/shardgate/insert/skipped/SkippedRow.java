package io.shardgate.insert.skipped;

import io.shardgate.error.ErrorCode;

/**
 * One bad row.
 *
 * @param number its number in the insert, from 1
 * @param column the column whose value is wrong, or an empty string
 */
@SuppressWarnings("ArrayRecordComponent") // The text need not be valid UTF-8, and rows are never compared.
public record SkippedRow(long number, String column, ErrorCode code, String reason, byte[] text) {
    String describe() {
        return "Row " + number + (column.isEmpty() ? "" : ", column " + column) + ": " + reason;
    }
}
