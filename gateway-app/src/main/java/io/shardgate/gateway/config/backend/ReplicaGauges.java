package io.shardgate.gateway.config.backend;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.metrics.GaugeTable;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The gauges that every back end has for its replicas. */
public final class ReplicaGauges {
    private ReplicaGauges() {}

    /** @param isKnown whether the view has a topology yet */
    public static GaugeTable<Replica> of(
            MeterRegistry registry, ClusterView cluster, BooleanSupplier isKnown, Predicate<Replica> isBreakerOpen) {
        return new GaugeTable<Replica>(
                        registry,
                        () -> isKnown.getAsBoolean() ? cluster.topology().replicas() : List.of(),
                        replica -> Tags.of("shard", Integer.toString(replica.shard()), "replica", replica.name()))
                .flag(
                        "shardgate.replica.alive",
                        "Whether the replica was up when the gateway last heard",
                        cluster::isAlive)
                .flag(
                        "shardgate.replica.breaker.open",
                        "Whether the replica is tried last, since sends to it failed",
                        isBreakerOpen);
    }
}
