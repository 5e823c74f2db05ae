package io.shardgate.format;

import io.shardgate.error.ShardgateException;

/** Is told of each row that a reader cannot parse, and skips because the settings allow errors. */
@FunctionalInterface
public interface BadRowListener {
    /**
     * @param row the row's number, from 1
     * @param column the column whose value is wrong, or an empty string
     * @param text the row as it was sent, after any conversion to UTF-8
     */
    void skipped(long row, String column, ShardgateException reason, byte[] text);
}
