package io.shardgate.function.eval;

import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * Everything that an expression may read besides its columns: the time and the random seeds. An expression gives the
 * same values for the same columns and context, so a retried insert gets the same defaults and the same shards.
 *
 * @param rowSeeds two longs for each row, at {@code 2 * row} and {@code 2 * row + 1}; only random functions ask for
 *     them
 * @param salt gives different random values to different expressions that run on the same rows
 */
public record EvaluationContext(Instant now, Supplier<long[]> rowSeeds, long salt) {
    /** Returns a context with fresh seeds, for results that never have to be reproduced. */
    public static EvaluationContext random(Instant now, int rows) {
        return new EvaluationContext(
                now, () -> ThreadLocalRandom.current().longs(2L * rows).toArray(), 0);
    }
}
