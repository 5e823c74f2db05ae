package io.shardgate.cluster;

import io.shardgate.error.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The configured shards and their weights. Rows are routed by these alone, never by which nodes are alive. */
public record ClusterDefinition(long revision, List<Integer> weights, InternalReplication internalReplication) {
    private static final int MAX_TOTAL_WEIGHT = 1_000_000;

    public ClusterDefinition {
        weights = List.copyOf(weights);
        long total = weights.stream().mapToLong(weight -> weight).sum();
        if (total < 1 || total > MAX_TOTAL_WEIGHT || weights.stream().anyMatch(weight -> weight < 0)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "shardgate.cluster.shard-weights must be one number of 0 or more for"
                            + " each shard, adding up to between 1 and " + MAX_TOTAL_WEIGHT + ", not " + weights);
        }
    }

    /** The shards' numbers, which start at 1. */
    public List<Integer> shards() {
        return IntStream.rangeClosed(1, weights.size()).boxed().toList();
    }

    boolean replaces(ClusterDefinition stored) {
        return revision > stored.revision && weights.size() >= stored.weights.size();
    }

    /**
     * Explains why this configured definition will not replace the stored one. A lower revision needs no explanation,
     * because it only means that the gateway has not been reconfigured yet.
     */
    public Optional<String> reasonToIgnore(ClusterDefinition stored) {
        if (equals(stored) || revision < stored.revision || replaces(stored)) {
            return Optional.empty();
        }
        return Optional.of("This gateway is configured with " + this + ", but the cluster keeps " + stored
                + (revision == stored.revision
                        ? ". Raise shardgate.cluster.revision to change it"
                        : ". A shard cannot be removed"));
    }

    @Override
    public String toString() {
        return "revision " + revision + " (weights " + weights + ", internal replication " + internalReplication + ")";
    }
}
