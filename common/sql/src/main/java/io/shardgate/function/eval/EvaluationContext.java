package io.shardgate.function.eval;

import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * All that a formula may depend on besides its columns. Given the same circumstances it gives the same values, which
 * is how a retried insert gets the same defaults and the same shards.
 *
 * @param rowSeeds two longs for each row, at {@code 2 * row} and {@code 2 * row + 1}; asked only by random functions
 * @param salt tells apart the formulas that run on the same rows
 */
public record EvaluationContext(Instant now, Supplier<long[]> rowSeeds, long salt) {
    /** For values that never have to be repeated. */
    public static EvaluationContext random(Instant now, int rows) {
        return new EvaluationContext(
                now, () -> ThreadLocalRandom.current().longs(2L * rows).toArray(), 0);
    }
}
