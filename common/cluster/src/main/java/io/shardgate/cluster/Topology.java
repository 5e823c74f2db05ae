package io.shardgate.cluster;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.DistributedViewEnds;
import io.shardgate.schema.Schema;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's shards, weights and registered replicas.
 *
 * @param id tells this cluster from another of the same name
 * @param routing null until the first gateway has joined
 * @param replicas sorted by shard and name
 */
public record Topology(UUID id, @Nullable ShardRouting routing, List<Replica> replicas) {
    public List<Replica> replicasOf(int shard) {
        return replicas.stream().filter(replica -> replica.shard() == shard).toList();
    }

    /** The error is transient, because a caller that plans again finds the replicas that are left. */
    public Replica requireReplica(int shard, String name) {
        return replicasOf(shard).stream()
                .filter(replica -> replica.name().equals(name))
                .findAny()
                .orElseThrow(() -> ErrorCode.UNFINISHED.exception("Shard " + shard + " has no replica " + name));
    }

    public ClusterDefinition requireDefinition() {
        return requireRouting().definition();
    }

    public ShardRouting requireRouting() {
        if (routing == null) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("No gateway has stored the cluster's definition yet");
        }
        return routing;
    }

    /** The latest epoch whose rows the shards may be sent. */
    public int settledEpoch() {
        return routing == null ? 0 : routing.epoch() - (routing.isSettled() ? 0 : 1);
    }

    /** Refuses a view into a Distributed table whose rows may be on other shards than the sharding key picks. */
    public void checkViewPlacement(Schema schema) {
        if (routing == null || routing.latest().shards().size() > 1) {
            DistributedViewEnds.misplacement(schema).ifPresent(refusal -> {
                throw refusal;
            });
        }
    }

    /** Refuses a table whose replicas would each get only some of the rows. */
    public void checkReplication(DistributedTable table, Schema schema) {
        if (routing == null
                || routing.definition().internalReplication() != InternalReplication.TRUE
                || schema.findLocal(table.localTable())
                        .map(schema::isReplicated)
                        .orElse(true)) {
            return;
        }
        if (replicas.stream().map(Replica::shard).distinct().count() < replicas.size()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("With internal-replication=true, " + table.name()
                    + " would write to one replica of a shard, and " + table.localTable() + " does not replicate."
                    + " Give it a Replicated engine, or set shardgate.cluster.internal-replication to auto");
        }
    }
}
