package io.shardgate.function.eval;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;

/**
 * Bounds the work that a lambda, with those inside it, does for one block. Lambdas run in batches, so the limit on a
 * column's size does not bound them, and each level of nesting multiplies their work.
 */
final class LambdaBudget {
    private static final long MAX_BYTES = 8L << 30;

    /** Computing a column takes some time even if the column is tiny. */
    private static final int BYTES_PER_COLUMN = 512;

    private long bytes;

    void spend(Column computed) {
        spend(computed.byteSize() + BYTES_PER_COLUMN);
    }

    void spend(long more) {
        bytes += more;
        if (isSpent()) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("A lambda computes more than " + (MAX_BYTES >> 30)
                    + " GiB of values for one block. Use smaller arrays, or a lower max_insert_block_size");
        }
    }

    boolean isSpent() {
        return bytes > MAX_BYTES;
    }
}
