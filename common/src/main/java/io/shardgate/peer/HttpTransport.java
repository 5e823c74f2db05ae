package io.shardgate.peer;

import io.shardgate.cluster.Replica;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.wire.Batch;
import io.shardgate.wire.BatchReply;
import io.shardgate.wire.Outcome;
import io.shardgate.work.Deadline;
import java.time.Duration;
import java.util.List;

public final class HttpTransport implements Transport {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final PeerClient peers;

    public HttpTransport(PeerClient peers) {
        this.peers = peers;
    }

    @Override
    public List<Outcome> send(Replica replica, Batch batch) throws NoAnswerException {
        Deadline deadline = Deadline.after(PATIENCE.plusSeconds(batch.heapBytes() >> 20));
        byte[] answer = peers.call(new PeerClient.Request(
                replica, InternalRoutes.BATCHES, batch.encodedBytes(), batch::writeTo, deadline::hasPassed));
        try {
            List<Outcome> outcomes = BatchReply.decode(answer).outcomes();
            if (outcomes.size() != batch.items().size()) {
                throw ErrorCode.CORRUPTED_DATA.exception(
                        outcomes.size() + " outcomes for " + batch.items().size() + " pieces");
            }
            return outcomes;
        } catch (ShardgateException unreadable) {
            throw new NoAnswerException(
                    NoAnswerException.Kind.CUT_OFF,
                    "No usable answer from " + replica + ": " + unreadable.message(),
                    unreadable);
        }
    }
}
