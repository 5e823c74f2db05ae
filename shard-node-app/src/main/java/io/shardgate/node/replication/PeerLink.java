package io.shardgate.node.replication;

import io.shardgate.cluster.Replica;
import io.shardgate.dedup.IdChunk;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.Inventory;
import java.util.List;

/** What one replica asks of another. A failure of any kind is thrown as a catalogued one. */
public interface PeerLink {
    /** Returns once the peer has the parts on disk. */
    void push(Replica peer, List<Part> parts);

    /** Stores those of the parts that the peer has, and returns how many. */
    int fetch(Replica peer, List<Part> parts);

    Inventory inventory(Replica peer);

    /** An {@link IdPage}. It is empty if the peer has none of the IDs. */
    List<IdChunk> ids(Replica peer, IdPage.Request request);
}
