package io.shardgate.gateway.clickhouse.dedup.claims;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.sql.ast.TableName;
import io.shardgate.store.KeyValueStore;
import java.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** The claims of every table, each opened when it is first needed. */
public final class ClaimRegistry {
    private final KeyValueStore store;
    private final Function<TableName, ClaimLog> logs;
    private final Supplier<List<TableName>> sharedTables;
    private final Clock clock;
    private final Map<TableName, TableClaims> tables = new HashMap<>();

    private ClaimRegistry(
            KeyValueStore store,
            Function<TableName, ClaimLog> logs,
            Supplier<List<TableName>> sharedTables,
            Clock clock) {
        this.store = store;
        this.logs = logs;
        this.sharedTables = sharedTables;
        this.clock = clock;
    }

    /** For a gateway that is the only one in front of its cluster. */
    public static ClaimRegistry local(KeyValueStore store, Clock clock) {
        return new ClaimRegistry(store, table -> ClaimLog.LOCAL, List::of, clock);
    }

    /** @param maxLogBytes how much of ZooKeeper's memory the log of one table may take */
    public static ClaimRegistry shared(KeyValueStore store, ZnodeStore zooKeeper, long maxLogBytes, Clock clock) {
        return new ClaimRegistry(
                store,
                table -> new ZooKeeperClaimLog(zooKeeper, table, maxLogBytes),
                () -> ZooKeeperClaimLog.tablesIn(zooKeeper),
                clock);
    }

    public synchronized TableClaims of(TableName table) {
        return tables.computeIfAbsent(table, name -> new TableClaims(name, store, logs.apply(name), clock));
    }

    /** Opens the tables that have claims on this gateway's disk. */
    public void openStored() {
        ClaimIndex.tablesIn(store).forEach(this::of);
    }

    /** Opens the tables for which other gateways make claims, so that this one has them when a retry comes its way. */
    public void openShared() {
        sharedTables.get().forEach(this::of);
    }

    public synchronized Map<TableName, TableClaims> opened() {
        return new LinkedHashMap<>(tables);
    }
}
