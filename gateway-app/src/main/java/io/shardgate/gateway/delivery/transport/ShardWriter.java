package io.shardgate.gateway.delivery.transport;

import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import java.util.List;

/**
 * Stores batches on the shards of one back end. A piece that is sent again under the same source and number is stored
 * once, so a sender may repeat whatever is undecided.
 */
@FunctionalInterface
public interface ShardWriter {
    /** Returns an outcome for each piece of the batch, in its order. A shard's failure is an outcome too. */
    List<PieceOutcome> send(Destination to, Batch batch);
}
