package io.shardgate.schema;

import io.shardgate.error.ShardgateException;
import org.jspecify.annotations.Nullable;

/**
 * Why a table that another system has defined cannot take inserts here. Our own DDL refuses such a table instead.
 *
 * @param always refuses every insert
 * @param unlessShardIsKnown refuses an insert whose rows need the sharding key
 */
public record InsertRefusals(
        @Nullable ShardgateException always, @Nullable ShardgateException unlessShardIsKnown) {
    public static final InsertRefusals NONE = new InsertRefusals(null, null);

    public void check() {
        throwCopyOf(always);
    }

    public void checkRouting() {
        throwCopyOf(unlessShardIsKnown);
    }

    private static void throwCopyOf(@Nullable ShardgateException refusal) {
        if (refusal != null) {
            throw refusal.withMessage(refusal.message());
        }
    }
}
