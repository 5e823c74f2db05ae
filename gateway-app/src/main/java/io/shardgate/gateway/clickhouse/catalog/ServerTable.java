package io.shardgate.gateway.clickhouse.catalog;

import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table or view on one server. Types and expressions are ClickHouse's own text, which the gateway may not understand.
 *
 * @param uuid all zeros in a database that has no UUIDs. It differs between servers unless DDL ran {@code ON CLUSTER}.
 * @param changedAt the second in which its definition last changed, by the server's clock
 * @param zooKeeperPath empty unless the table is Replicated
 * @param settings those of the table's own that are about inserts and dedup windows
 * @param defaultSettings the server's settings for the dedup windows of such a table
 * @param views the views that an insert into it feeds
 */
public record ServerTable(
        TableName name,
        UUID uuid,
        long changedAt,
        String zooKeeperPath,
        Map<String, String> settings,
        Map<String, String> defaultSettings,
        Declaration declaration,
        List<TableName> views) {

    /**
     * The part of a table's definition that decides how rows are read and routed, and that all servers should share.
     *
     * @param arguments those of the Distributed and Buffer engines. The others may hold passwords, and are not kept.
     * @param checks the condition of each {@code CHECK} constraint, by its name
     * @param view how it writes, if it is a materialized view that inserts feed
     */
    public record Declaration(
            String engine,
            List<String> arguments,
            String partitionKey,
            List<ServerColumn> columns,
            Map<String, String> checks,
            @Nullable ViewOutput view) {}

    /** @param volatileColumns the columns that the view's query computes from the clock or by chance */
    public record ViewOutput(TableName target, Set<String> volatileColumns) {}

    public Map<String, String> effectiveSettings() {
        Map<String, String> effective = new HashMap<>(defaultSettings);
        effective.putAll(settings);
        return effective;
    }

    public String engine() {
        return declaration.engine();
    }

    public List<ServerColumn> columns() {
        return declaration.columns();
    }

    public Optional<ServerColumn> column(String name) {
        return columns().stream().filter(column -> column.name().equals(name)).findAny();
    }

    /** Whether all replicas of the table share its rows and its dedup window. */
    public boolean replicates() {
        return engine().endsWith("MergeTree") && (engine().startsWith("Replicated") || engine().startsWith("Shared"));
    }
}
