package io.shardgate.gateway.clickhouse.delivery.settling;

import io.shardgate.sql.ast.TableName;

/**
 * Where one table remembers the IDs of its latest inserts, as one server sees it now.
 *
 * @param identity the table's UUID or, if it is Replicated, its path in Keeper, which its replicas share
 * @param window how many IDs it keeps. An insert adds one for each partition that it writes to.
 * @param windowSeconds how much older than the newest ID another may be, if the table is Replicated
 * @param lastBlock the highest block number among its parts, if it is not Replicated. Each ID takes one such number.
 * @param lastBlockBeforeStart no part from before the server's start has a higher number than this
 */
public record DedupLog(
        TableName table,
        String identity,
        boolean isReplicated,
        long window,
        long windowSeconds,
        long lastBlock,
        long lastBlockBeforeStart) {}
