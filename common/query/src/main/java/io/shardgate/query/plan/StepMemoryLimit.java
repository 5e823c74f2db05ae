package io.shardgate.query.plan;

import io.shardgate.error.ErrorCode;

/** The bound on what one step of a query holds in Java's heap. DuckDB keeps to a limit of its own. */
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
