package io.shardgate.cluster;

import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.UUID;

/**
 * What a gateway may still deliver. It stays in ZooKeeper while the gateway is down, as its queues stay on its disk.
 *
 * @param name its host and data folder, for people
 * @param format the newest that it knows
 * @param timeMillis it has delivered all that it accepted before this, except what the backlog lists
 * @param readyForRevision the proposed weights for which it is ready, as {@link ShardRouting} defines that
 * @param oldestEpoch it will deliver nothing more that it routed by weights older than these
 */
public record GatewayReport(
        UUID id,
        String name,
        int format,
        long timeMillis,
        List<Backlog> backlog,
        long readyForRevision,
        int oldestEpoch) {
    /** @param sinceMillis when the oldest piece for the local table was accepted */
    public record Backlog(TableName table, long sinceMillis) {}

    /** That of a gateway which has only just joined, and promises nothing. */
    public static GatewayReport first(UUID id, String name, int format) {
        return new GatewayReport(id, name, format, 0, List.of(), 0, 0);
    }

    public String describe() {
        return "gateway " + id + " (" + name + ")";
    }
}
