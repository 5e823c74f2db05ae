package io.shardgate.node.merge;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.TableName;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The tables whose merges a {@code SYSTEM STOP} has stopped. As in ClickHouse, a restart forgets them. */
final class StoppedMerges {
    private final Set<Stop> stops = ConcurrentHashMap.newKeySet();

    /**
     * A stop outlasts a rename, which keeps the table's ID, and {@code TRUNCATE}, which keeps its name and the version
     * that created it. It does not pass to a later table of the same name.
     */
    private record Stop(UUID id, TableName name, long createdAt) {
        boolean isOf(LocalTable table) {
            return id.equals(table.id()) || (name.equals(table.name()) && createdAt == StoppedMerges.createdAt(table));
        }
    }

    void add(LocalTable table) {
        stops.add(new Stop(table.id(), table.name(), createdAt(table)));
    }

    void remove(LocalTable table) {
        stops.removeIf(stop -> stop.isOf(table));
    }

    boolean contains(LocalTable table) {
        return stops.stream().anyMatch(stop -> stop.isOf(table));
    }

    void checkNotStopped(LocalTable table) {
        if (contains(table)) {
            throw ErrorCode.ABORTED.exception(
                    "The merges of " + table.name() + " are stopped. Run SYSTEM START MERGES first");
        }
    }

    private static long createdAt(LocalTable table) {
        return table.definition().history().createdAt();
    }
}
