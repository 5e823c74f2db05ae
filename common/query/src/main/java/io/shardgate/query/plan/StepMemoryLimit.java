package io.shardgate.query.plan;

import io.shardgate.error.ErrorCode;

/** The limit on the Java heap that one step of a query may hold. DuckDB has a separate limit. */
public final class StepMemoryLimit {
    private static final long MAX_STEP_BYTES = 128 << 20;

    private StepMemoryLimit() {}

    public static void check(long bytes) {
        if (bytes > MAX_STEP_BYTES) {
            throw ErrorCode.MEMORY_LIMIT_EXCEEDED.exception("A step of the query holds more than "
                    + (MAX_STEP_BYTES >> 20) + " MiB of values at once; compute fewer or smaller ones");
        }
    }
}
