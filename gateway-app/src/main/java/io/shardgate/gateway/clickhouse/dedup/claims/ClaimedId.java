package io.shardgate.gateway.clickhouse.dedup.claims;

import io.shardgate.rowhash.Hash128;
import java.util.List;

/**
 * A block ID or an idempotency key, as one piece of a batch has it.
 *
 * @param digest tells a retry from the reuse of a token or key for other rows. It is 0 for an ID that is made of rows.
 * @param isKey whether it is an idempotency key, which all blocks of a request share
 * @param hasRows false if the piece only carries a token to a shard that gets none of its block's rows
 * @param weights the shard weights that chose the piece's rows, or none if the weights had no say
 */
public record ClaimedId(Hash128 hash, long digest, boolean isKey, boolean hasRows, List<Integer> weights) {
    /** Whether the two pieces were routed by other weights, so that pieces of different shards may share rows. */
    public boolean isRoutedUnlike(ClaimedId other) {
        return !weights.isEmpty() && !other.weights.isEmpty() && !weights.equals(other.weights);
    }
}
