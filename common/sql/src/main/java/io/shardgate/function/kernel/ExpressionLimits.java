package io.shardgate.function.kernel;

import io.shardgate.error.ErrorCode;

/**
 * Limits the memory, steps and depth of an expression. A short expression, such as a nested {@code repeat}, can
 * otherwise produce far more data than it was given.
 */
public final class ExpressionLimits {
    private static final long MAX_COLUMN_BYTES = 128 << 20;
    private static final int MAX_STEPS = 200_000;
    private static final int MAX_DEPTH = 256;

    private ExpressionLimits() {}

    public static void checkSize(long bytes) {
        if (bytes > MAX_COLUMN_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "A function's values for one block take more than " + (MAX_COLUMN_BYTES >> 20) + " MiB");
        }
    }

    /** Some functions compute an argument twice, so nesting them doubles the steps at each level. */
    public static void checkSteps(long steps) {
        if (steps > MAX_STEPS) {
            throw ErrorCode.TOO_BIG_AST.exception("The expression takes more than " + MAX_STEPS + " steps for a row");
        }
    }

    public static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw ErrorCode.TOO_DEEP_AST.exception("Written out, the expression nests deeper than " + MAX_DEPTH);
        }
    }
}
