package io.shardgate.node.ingest;

import io.shardgate.error.ShardgateException;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Says through which views a piece's rows go. Views refer to tables by name, so rows that were accepted before a rename
 * follow the views as they led then. A rollup thus misses none of the rows that arrive while its source is exchanged.
 */
final class ViewRoutes {
    private final FormerNames names;
    private final long lastRename;
    private final Route present;
    private final Map<Long, Route> earlier = new ConcurrentHashMap<>();

    /** The views as they led in one version of the schema, between the tables as they are now. */
    record Route(long version, Schema schema, ViewGraph graph, Map<UUID, Boolean> replicated) {
        Route(long version, Schema schema) {
            this(version, schema, new ViewGraph(schema), new ConcurrentHashMap<>());
        }

        /** The answer is cached, because for a Null table it takes a walk over the schema. */
        boolean isReplicated(LocalTable table) {
            return replicated.computeIfAbsent(table.id(), id -> schema.isReplicated(table));
        }
    }

    ViewRoutes(Schema schema) {
        names = new FormerNames(schema);
        lastRename = names.lastRename();
        present = new Route(schema.version(), schema);
    }

    Route at(long version) {
        return version >= lastRename ? present : earlier.computeIfAbsent(version, this::earlier);
    }

    private Route earlier(long version) {
        try {
            Route route = new Route(version, names.boundAt(version));
            route.graph().check();
            return route;
        } catch (ShardgateException noLongerPossible) {
            // Later statements have changed the tables so that the old paths could not commit in one log.
            return present;
        }
    }
}
