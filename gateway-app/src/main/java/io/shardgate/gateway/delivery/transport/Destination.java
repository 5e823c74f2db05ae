package io.shardgate.gateway.delivery.transport;

import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Topology;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.insert.Insert;
import java.util.List;

/** Where one ordered sender's batches go: to a named replica, or to whichever of the shard's answers. */
public record Destination(int shard, String replica) {
    static Destination anyReplicaOf(int shard) {
        return new Destination(shard, Outbox.ANY_REPLICA);
    }

    /** Each registered replica of a shard; while there is none, the one destination that reports as much. */
    public static List<Destination> eachReplicaOf(int shard, Topology topology) {
        List<Destination> each = topology.replicasOf(shard).stream()
                .map(replica -> new Destination(shard, replica.name()))
                .toList();
        return each.isEmpty() ? List.of(anyReplicaOf(shard)) : each;
    }

    /**
     * For rows that are not queued. A Replicated table's go to one replica even with internal replication off: two lanes
     * are two sources, so their marks could not tell that they carry the same piece.
     */
    public static List<Destination> allFor(Insert insert, int shard, Topology topology) {
        return insert.schema().isReplicated(insert.storage())
                ? List.of(anyReplicaOf(shard))
                : eachReplicaOf(shard, topology);
    }

    public static Destination of(Outbox outbox) {
        return new Destination(outbox.queue().key().shard(), outbox.replica());
    }

    boolean includes(Replica candidate) {
        return replica.equals(Outbox.ANY_REPLICA) || replica.equals(candidate.name());
    }
}
