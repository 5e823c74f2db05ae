package io.shardgate.node.reweighting;

import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import java.time.Duration;

/** Sends a {@link BlockIdQuery} to a replica of any shard. Every failure is thrown as a {@code ShardgateException}. */
public interface BlockIdQueryClient {
    /** The timeout is short because a gateway's batch is waiting for the answer. */
    Duration TIMEOUT = Duration.ofSeconds(4);

    BlockIdAnswer ask(Replica replica, BlockIdQuery query);

    static BlockIdQueryClient overHttp(NodeClient client) {
        return (replica, query) -> {
            try {
                return BlockIdAnswer.decode(client.call(NodeClient.Request.of(
                        replica, InternalRoutes.FIND_IDS, query.encode(), Deadline.after(TIMEOUT)::hasPassed)));
            } catch (NoResponseException noResponse) {
                throw noResponse.toShardgateException();
            }
        };
    }
}
