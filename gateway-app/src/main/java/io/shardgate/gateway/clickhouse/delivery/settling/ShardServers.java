package io.shardgate.gateway.clickhouse.delivery.settling;

import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * What settling asks of ClickHouse's servers. Each method fails as those of {@link ClickHouseClient} do.
 *
 * <p>An insert runs in an HTTP session, which is what ends an attempt that got no answer. While the attempt runs, the
 * session is locked and {@link #observe} fails. Once the session is closed or has expired, an attempt that was delayed
 * on its way is refused.
 */
public interface ShardServers {
    /** How long a server keeps a session that is not used. */
    Duration SESSION_TIMEOUT = Duration.ofSeconds(30);

    /** What {@link #observe} leaves of its session. */
    enum Session {
        OPEN,
        CLOSED
    }

    /**
     * The dedup logs that an insert passes: the table's own, and those of its views' targets.
     *
     * @param time the server's clock
     */
    record Observation(Instant time, Instant startedAt, List<DedupLog> logs) {}

    /**
     * The ages of the IDs that a Replicated table has in one folder in Keeper.
     *
     * @param recent how many were created since the time that was asked for
     */
    record KeeperIds(Instant oldest, Instant newest, long recent) {}

    Observation observe(Replica replica, TableName table, long session, Session afterwards)
            throws NoResponseException, ClickHouseException;

    /** As {@link #observe}, for a baseline. Only the times and the block numbers have to be up to date. */
    default Observation observeBlocks(Replica replica, TableName table, long session)
            throws NoResponseException, ClickHouseException {
        return observe(replica, table, session, Session.OPEN);
    }

    /** Describes each of the log's folders that has IDs. ClickHouse has two while it changes to a new kind of ID. */
    List<KeeperIds> keeperIds(Replica replica, DedupLog log, Instant since)
            throws NoResponseException, ClickHouseException;

    /** Whether the server's query log shows exactly one attempt, and its success. False proves nothing. */
    boolean hasLoggedSuccess(Replica replica, String token, Instant since) throws NoResponseException;

    /** Sends the insert under its query ID as the token, in a session that must be open. */
    void insert(Replica replica, InsertRequest request, long session) throws NoResponseException, ClickHouseException;
}
