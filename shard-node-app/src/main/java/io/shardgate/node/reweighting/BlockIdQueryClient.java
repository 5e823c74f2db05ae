package io.shardgate.node.reweighting;

import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import java.time.Duration;

/** Carries a query to a replica of any shard. A failure of any kind is thrown as a catalogued one. */
public interface BlockIdQueryClient {
    /** Short, since a gateway's batch waits for the answer. */
    Duration TIMEOUT = Duration.ofSeconds(4);

    BlockIdAnswer ask(Replica replica, BlockIdQuery query);

    static BlockIdQueryClient overHttp(NodeClient client) {
        return (replica, query) -> {
            try {
                return BlockIdAnswer.decode(client.call(NodeClient.Request.of(
                        replica, InternalRoutes.FIND_IDS, query.encode(), Deadline.after(TIMEOUT)::hasPassed)));
            } catch (NoResponseException silence) {
                throw silence.toShardgateException();
            }
        };
    }
}
