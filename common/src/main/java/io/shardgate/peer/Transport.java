package io.shardgate.peer;

import io.shardgate.cluster.Replica;
import io.shardgate.wire.Batch;
import io.shardgate.wire.Outcome;
import java.util.List;

/** Carries a batch to one replica. */
public interface Transport {
    /** An outcome for each piece. A {@link ShardgateException} means that the node took none of them. */
    List<Outcome> send(Replica replica, Batch batch) throws NoAnswerException;
}
