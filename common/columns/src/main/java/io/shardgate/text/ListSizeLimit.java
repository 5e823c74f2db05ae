package io.shardgate.text;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;

/**
 * Limits the memory of one array or map while it is parsed. A few bytes of input can stand for a wide element, such as
 * a large FixedString, so the limit on a row's input is not enough.
 */
public final class ListSizeLimit {
    private static final long MAX_BYTES = 64L << 20;

    private ListSizeLimit() {}

    /** @param sizeBefore the column's {@code byteSize()} before the value that is being read */
    public static void check(Column column, long sizeBefore) {
        if (column.byteSize() - sizeBefore > MAX_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("An array or map takes more than " + (MAX_BYTES >> 20)
                    + " MiB of memory. Split it over several rows");
        }
    }
}
