package io.shardgate.node.reweighting;

import io.shardgate.cluster.Replica;
import io.shardgate.peer.InternalRoutes;
import io.shardgate.peer.NoAnswerException;
import io.shardgate.peer.PeerClient;
import io.shardgate.work.Deadline;
import java.time.Duration;

/** Carries a query to a replica of any shard. A failure of any kind is thrown as a catalogued one. */
public interface ShardLink {
    /** Short, since a gateway's batch waits for the answer. */
    Duration PATIENCE = Duration.ofSeconds(4);

    IdAnswer ask(Replica replica, IdQuery query);

    static ShardLink overHttp(PeerClient client) {
        return (replica, query) -> {
            try {
                return IdAnswer.decode(client.call(PeerClient.Request.of(
                        replica, InternalRoutes.FIND_IDS, query.encode(), Deadline.after(PATIENCE)::hasPassed)));
            } catch (NoAnswerException silence) {
                throw silence.catalogued();
            }
        };
    }
}
