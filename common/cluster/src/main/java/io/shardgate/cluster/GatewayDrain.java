package io.shardgate.cluster;

import io.shardgate.sql.ast.TableName;
import java.util.Collection;

/**
 * Has every gateway deliver the rows that it has queued for some tables. Any gateway or node can ask for that, and
 * inserts go on meanwhile. Foreground inserts and Kafka sources need no drain, because their rows are stored before
 * they are acknowledged.
 */
public interface GatewayDrain {
    /**
     * Returns once every row is stored that any gateway acknowledged before the call, for one of these tables or for a
     * table whose views feed one. It also waits for the inserts that a gateway is reading. Otherwise it throws an error that names each gateway, table and cause.
     *
     * @param tables names with their databases. A Distributed table or a view stands for the table that has its rows.
     */
    void drain(Collection<TableName> tables);

    /** As {@link #drain}, and the bytes of the delivered rows then leave the gateways' queue files and journals. */
    void drainAndErase(Collection<TableName> tables);
}
