package io.shardgate.cluster.membership;

import io.shardgate.cluster.Topology;
import io.shardgate.schema.Schema;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Counts the refreshes of a view of the cluster that have brought more than new tables and databases. */
final class ChangeCounter {
    private @Nullable Members members;
    private Schema schema = Schema.INITIAL;
    private long count;

    private record Members(long connection, Topology topology, Set<UUID> live) {}

    synchronized void observe(long connection, Topology topology, Set<UUID> live, Schema current) {
        Members now = new Members(connection, topology, live);
        if (!now.equals(members) || (current.version() != schema.version() && !current.onlyAddsTo(schema))) {
            count++;
        }
        members = now;
        schema = current;
    }

    /** Makes the next refresh count, because it ends an outage. */
    synchronized void forget() {
        members = null;
    }

    synchronized long count() {
        return count;
    }
}
