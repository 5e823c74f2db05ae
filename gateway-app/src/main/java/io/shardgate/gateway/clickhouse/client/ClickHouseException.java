package io.shardgate.gateway.clickhouse.client;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;

/** An error with which ClickHouse itself answered. Its message is ClickHouse's text, without the leading code. */
public final class ClickHouseException extends Exception {
    private static final long serialVersionUID = 1;

    private final int code;

    public ClickHouseException(int code, String message) {
        super(message);
        this.code = code;
    }

    /** ClickHouse's number for the error, which {@link ErrorCode} may not have. */
    public int code() {
        return code;
    }

    public String message() {
        return String.valueOf(getMessage());
    }

    /** The error under its own code if {@link ErrorCode} has it. The message names the number in any case. */
    public ShardgateException toShardgateException() {
        return ErrorCode.of(code).exception("ClickHouse answered with code " + code + ": " + message(), this);
    }
}
