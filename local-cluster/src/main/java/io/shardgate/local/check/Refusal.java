package io.shardgate.local.check;

import io.shardgate.error.ShardgateException;
import java.util.Optional;

/** Turns a refusal into a value, since a check goes on after it. */
final class Refusal {
    private Refusal() {}

    static Optional<ShardgateException> of(Runnable attempt) {
        try {
            attempt.run();
            return Optional.empty();
        } catch (ShardgateException refusal) {
            return Optional.of(refusal);
        }
    }
}
