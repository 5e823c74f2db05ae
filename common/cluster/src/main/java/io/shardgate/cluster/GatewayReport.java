package io.shardgate.cluster;

import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.UUID;

/**
 * A gateway's statement of what it may still deliver. The report stays in ZooKeeper while the gateway is down, because
 * its queues stay on its disk.
 *
 * @param name the gateway's host and data folder, for messages
 * @param format the newest stored format that the gateway knows
 * @param timeMillis the gateway has delivered everything that it accepted before this time, except the backlog
 * @param readyForRevision the revision of the proposed weights that it is ready for, as {@link ShardRouting} explains
 * @param oldestEpoch the gateway will deliver nothing more that it routed in an epoch before this one
 */
public record GatewayReport(
        UUID id,
        String name,
        int format,
        long timeMillis,
        List<Backlog> backlog,
        long readyForRevision,
        int oldestEpoch) {
    /** A local table with undelivered pieces, and the time at which the oldest of them was accepted. */
    public record Backlog(TableName table, long sinceMillis) {}

    /** The report of a gateway that has just joined and promises nothing yet. */
    public static GatewayReport first(UUID id, String name, int format) {
        return new GatewayReport(id, name, format, 0, List.of(), 0, 0);
    }

    public String describe() {
        return "gateway " + id + " (" + name + ")";
    }
}
