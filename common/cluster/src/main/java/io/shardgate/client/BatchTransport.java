package io.shardgate.client;

import io.shardgate.cluster.Replica;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import java.util.List;

/** Sends a batch to one replica. */
public interface BatchTransport {
    /** Returns an outcome for each piece. A {@link ShardgateException} means that the node took none of them. */
    List<PieceOutcome> send(Replica replica, Batch batch) throws NoResponseException;
}
