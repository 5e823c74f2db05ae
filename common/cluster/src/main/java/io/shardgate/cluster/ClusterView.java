package io.shardgate.cluster;

import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** What a process knows of the cluster. It is the last that was heard, while ZooKeeper is down. */
public interface ClusterView {
    Schema schema();

    /** The schema at this version or a later one, read from ZooKeeper if need be. */
    Schema schemaAtLeast(long version);

    Topology topology();

    /** The routing in this epoch or a later one, read from ZooKeeper if need be. */
    ShardRouting routingAtLeast(int epoch);

    /** Whether the process on this data folder has a sign of life. */
    boolean isAlive(UUID folder);

    default boolean isAlive(Replica replica) {
        return isAlive(replica.folder());
    }

    /** Whether ZooKeeper has heard of this process since it started, and so its clock has been checked. */
    boolean hasJoined();

    /** Why the view may be out of date, if it may. */
    Optional<ShardgateException> outage();

    /** Calls back after any change. The listener must not block. */
    void onChange(Runnable listener);

    /** A shard's replicas, the living first. The order is the same everywhere, so that replicas seldom race. */
    default List<Replica> preferredReplicas(int shard) {
        List<Replica> preferred = new ArrayList<>();
        int living = 0;
        for (Replica replica : topology().replicas()) {
            if (replica.shard() == shard) {
                preferred.add(isAlive(replica) ? living++ : preferred.size(), replica);
            }
        }
        return Collections.unmodifiableList(preferred);
    }
}
