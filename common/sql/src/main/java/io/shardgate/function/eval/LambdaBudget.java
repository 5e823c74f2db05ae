package io.shardgate.function.eval;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;

/**
 * Bounds the work that a lambda, with those inside it, does for one block. Lambdas run in batches, so the limit on a
 * column's size does not bound them, and each level of nesting multiplies their work.
 */
final class LambdaBudget {
    private static final long BLOCK_BYTES = 4L << 30;

    /** A constant that needs more is left for when it is evaluated, so that compiling stays quick. */
    private static final long CONSTANT_BYTES = 64L << 20;

    /** Computing a column takes some time even if the column is tiny. */
    private static final int BYTES_PER_COLUMN = 512;

    private final long maxBytes;
    private long bytes;

    LambdaBudget(boolean foldsConstant) {
        maxBytes = foldsConstant ? CONSTANT_BYTES : BLOCK_BYTES;
    }

    void spend(Column computed) {
        spend(computed.byteSize() + BYTES_PER_COLUMN);
    }

    void spend(long more) {
        bytes += more;
        if (isSpent()) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("A lambda computes more than " + (maxBytes >> 20)
                    + " MiB of values for one block. Use smaller arrays, or a lower max_insert_block_size");
        }
    }

    boolean isSpent() {
        return bytes > maxBytes;
    }
}
