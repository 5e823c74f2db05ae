package io.shardgate.gateway.clickhouse.delivery;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.clickhouse.delivery.seal.Seal;
import io.shardgate.gateway.clickhouse.delivery.settling.Baseline;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;

/** Tells the {@link RetryFilter} what becomes of seals. It leaves out those that have no IDs. */
record Claims(RetryFilter filter, ClusterView cluster, Clock clock) {
    boolean claim(Seal seal) {
        return claimOf(seal).map(filter::claim).orElse(true);
    }

    /** @param replica the one that has confirmed the insert, if that is known */
    void stored(Seal seal, Optional<Replica> replica, Optional<RetryFilter.Confirmation> confirmation) {
        claimOf(seal)
                .ifPresent(claim -> filter.stored(
                        claim,
                        URI.create(replica.orElseGet(() -> replicaOf(seal)).url()),
                        Duration.between(seal.sealedAt(), clock.instant()),
                        confirmation));
    }

    void held(Seal seal) {
        claimOf(seal).ifPresent(filter::held);
    }

    void release(Seal seal) {
        claimOf(seal).ifPresent(filter::release);
    }

    /** The replica that got the first attempt, or else any of its shard. */
    Replica replicaOf(Seal seal) {
        int shard = seal.baseline().destination().shard();
        return cluster.preferredReplicas(shard).stream()
                .min(Comparator.comparing(
                        replica -> !replica.name().equals(seal.baseline().replica())))
                .orElseThrow(() -> ErrorCode.NETWORK_ERROR.exception("Shard " + shard + " has no replica"));
    }

    private static Optional<RetryFilter.Claim> claimOf(Seal seal) {
        Baseline target = seal.baseline();
        return seal.ids().isEmpty()
                ? Optional.empty()
                : Optional.of(new RetryFilter.Claim(seal.token(), target.destination(), target.table(), seal.ids()));
    }
}
