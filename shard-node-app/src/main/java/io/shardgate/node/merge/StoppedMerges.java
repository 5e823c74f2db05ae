package io.shardgate.node.merge;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.TableName;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The tables whose merges a {@code SYSTEM STOP} has stopped. As in ClickHouse, a restart forgets them. */
final class StoppedMerges {
    /**
     * Maps each table to the schema version that created it. A stop thus outlasts {@code TRUNCATE}, which changes the
     * table's ID, and does not pass to a later table of the same name.
     */
    private final Map<TableName, Long> tables = new ConcurrentHashMap<>();

    void add(LocalTable table) {
        tables.put(table.name(), createdAt(table));
    }

    void remove(LocalTable table) {
        tables.remove(table.name());
    }

    boolean contains(LocalTable table) {
        return tables.getOrDefault(table.name(), -1L) == createdAt(table);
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
