package io.shardgate.gateway.delivery.transport;

import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Topology;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.insert.Insert;
import java.util.List;

/** Where a source sends its batches: to one named replica, or to any replica of the shard that answers. */
public record Destination(int shard, String replica) {
    static Destination anyReplicaOf(int shard) {
        return new Destination(shard, Outbox.ANY_REPLICA);
    }

    /**
     * Returns a destination for each registered replica. If the shard has none, it returns the "any replica"
     * destination, whose sends then fail with that reason.
     */
    public static List<Destination> eachReplicaOf(int shard, Topology topology) {
        List<Destination> each = topology.replicasOf(shard).stream()
                .map(replica -> new Destination(shard, replica.name()))
                .toList();
        return each.isEmpty() ? List.of(anyReplicaOf(shard)) : each;
    }

    /**
     * Returns the destinations of rows that are not queued. A Replicated table's rows go to one replica even with
     * internal replication off. Two lanes are two sources, so the shard's marks could not tell that they carry the same
     * piece.
     */
    public static List<Destination> allFor(Insert insert, int shard, Topology topology) {
        return insert.schema().isReplicated(insert.localTable())
                ? List.of(anyReplicaOf(shard))
                : eachReplicaOf(shard, topology);
    }

    public static Destination of(Outbox outbox) {
        return new Destination(outbox.queue().key().shard(), outbox.replica());
    }

    public boolean includes(Replica candidate) {
        return replica.equals(Outbox.ANY_REPLICA) || replica.equals(candidate.name());
    }
}
