package io.shardgate.gateway.clickhouse.catalog;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** The {@link ClusterView} of ClickHouse servers, which also says what each of them has. */
public interface ClickHouseCatalog extends ClusterView {
    /** What the replica had when it last answered. It is empty if the gateway has never reached it. */
    Optional<ServerCatalog> serverOf(Replica replica);

    /**
     * Reads the catalogs again, and returns once this view shows what the live servers had when it was called. It waits
     * only a few seconds for a server that does not answer.
     */
    void refresh();

    /** The time zone of the types that declare none. */
    ZoneId timeZone();

    /** What an operator should know: servers that cannot be reached or are too old, and a cluster that they lack. */
    List<String> problems();
}
