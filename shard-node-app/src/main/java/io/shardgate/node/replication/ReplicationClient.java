package io.shardgate.node.replication;

import io.shardgate.cluster.Replica;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.PartInventory;
import java.util.List;

/** What one replica asks of another. A failure of any kind is thrown as a catalogued one. */
public interface ReplicationClient {
    /** Returns once the peer has the parts on disk. */
    void push(Replica peer, List<Part> parts);

    /** Stores those of the parts that the peer has, and returns how many. */
    int fetch(Replica peer, List<Part> parts);

    PartInventory inventory(Replica peer);

    /** An {@link BlockIdPage}. It is empty if the peer has none of the IDs. */
    List<BlockIdChunk> ids(Replica peer, BlockIdPage.Request request);
}
