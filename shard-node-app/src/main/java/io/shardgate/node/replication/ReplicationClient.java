package io.shardgate.node.replication;

import io.shardgate.cluster.Replica;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.PartInventory;
import java.util.List;

/** The requests that a replica sends to its peers. Every failure is thrown as a {@code ShardgateException}. */
public interface ReplicationClient {
    /** Sends the parts, and returns once the peer has them on disk. */
    void push(Replica peer, List<Part> parts);

    /** Fetches and stores those of the parts that the peer has, and returns how many that were. */
    int fetch(Replica peer, List<Part> parts);

    PartInventory inventory(Replica peer);

    /** Fetches a {@link BlockIdPage}, which is empty if the peer has none of the IDs. */
    List<BlockIdChunk> ids(Replica peer, BlockIdPage.Request request);
}
