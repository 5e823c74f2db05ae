package io.shardgate.cluster;

import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The schema, topology and live members as this process knows them. While ZooKeeper is down, they stay as last read.
 */
public interface ClusterView {
    Schema schema();

    /** The schema at this version or a later one, read from ZooKeeper if need be. */
    Schema schemaAtLeast(long version);

    /** The schema after a look for changes that this view is not told of. An insert asks before it is refused. */
    default Schema recheckedSchema() {
        return schema();
    }

    Topology topology();

    /** The routing in this epoch or a later one, read from ZooKeeper if need be. */
    ShardRouting routingAtLeast(int epoch);

    /** Whether the process that owns this data folder has its ephemeral znode in ZooKeeper. */
    boolean isAlive(UUID folder);

    default boolean isAlive(Replica replica) {
        return isAlive(replica.folder());
    }

    /** Whether this process has registered in ZooKeeper since it started, which includes a check of its clock. */
    boolean hasJoined();

    /** Why the cluster's time cannot be trusted to delete rows by, if it cannot. */
    default Optional<String> clockDoubt() {
        return Optional.of("no clocks are compared");
    }

    /** The failure that keeps this view from being up to date, if there is one. */
    Optional<ShardgateException> outage();

    /** Calls back after any change. The listener must not block. */
    void onChange(Runnable listener);

    /**
     * As {@link #onChange}, but it may leave out the changes that only create tables or databases. It is for a listener
     * that goes through all tables, and has nothing to do for a new one.
     */
    default void onChangeExceptNewTables(Runnable listener) {
        onChange(listener);
    }

    /**
     * A shard's replicas, the live ones first. All senders get the same order, so that replicas seldom race to commit.
     */
    default List<Replica> preferredReplicas(int shard) {
        List<Replica> preferred = new ArrayList<>();
        int liveCount = 0;
        for (Replica replica : topology().replicas()) {
            if (replica.shard() == shard) {
                preferred.add(isAlive(replica) ? liveCount++ : preferred.size(), replica);
            }
        }
        return Collections.unmodifiableList(preferred);
    }
}
