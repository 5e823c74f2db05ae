package io.shardgate.format.parquet.file;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;

/** The errors for a file that cannot be read, whatever the table. */
public final class FileErrors {
    private FileErrors() {}

    public static ShardgateException damaged(String reason) {
        return ErrorCode.INCORRECT_DATA.exception("The Parquet file is damaged: " + reason);
    }

    /** The libraries report damage with exceptions of every kind, whose messages may quote the file at any length. */
    static ShardgateException damaged(String part, Exception failure) {
        return failure instanceof ShardgateException own
                ? own
                : ErrorCode.INCORRECT_DATA.exception(
                        "The Parquet file is damaged: " + part + " cannot be decoded", failure);
    }

    public static ShardgateException unsupported(String what, String remedy) {
        return ErrorCode.NOT_IMPLEMENTED.exception("Parquet is not read with " + what + ". " + remedy);
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw damaged(otherwise);
        }
    }
}
