package io.shardgate.cluster;

import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.util.Locale;

/**
 * ClickHouse's {@code internal_replication}. It says whether a gateway sends a shard's rows to one replica, which
 * replicates them, or to every replica.
 */
public enum InternalReplication {
    AUTO,
    TRUE,
    FALSE;

    /** Whether every replica needs its own copy. It always does if the table is not Replicated. */
    public boolean sendsToEach(LocalTable table, Schema schema) {
        return this == FALSE || !schema.isReplicated(table);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
