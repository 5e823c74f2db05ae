package io.shardgate.text;

import io.shardgate.column.Column;

/** Parses values of one type from text into a column. Implementations are thread-safe. */
@FunctionalInterface
public interface ValueParser {
    /**
     * Appends the value that is the whole of {@code text[from, to)}.
     *
     * @throws io.shardgate.error.ShardgateException with the detail {@code value}, leaving the column as it was
     */
    void parse(byte[] text, int from, int to, Column into);
}
