package io.shardgate.cluster;

import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.util.Locale;

/** Whether a gateway sends a shard's rows to one replica, which passes them on, or to each. */
public enum InternalReplication {
    AUTO,
    TRUE,
    FALSE;

    /** Replicas of a table that is not Replicated pass nothing on, so each needs its own copy whatever is configured. */
    public boolean sendsToEach(LocalTable table, Schema schema) {
        return this == FALSE || !schema.isReplicated(table);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
