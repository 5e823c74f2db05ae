package io.shardgate.client;

import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.BatchReply;
import io.shardgate.protocol.PieceOutcome;
import java.time.Duration;
import java.util.List;

/** Posts batches to nodes over HTTP. The timeout grows by a second for each MiB of rows. */
public final class HttpBatchTransport implements BatchTransport {
    private static final Duration BASE_TIMEOUT = Duration.ofSeconds(10);

    private final NodeClient nodeClient;

    public HttpBatchTransport(NodeClient nodeClient) {
        this.nodeClient = nodeClient;
    }

    @Override
    public List<PieceOutcome> send(Replica replica, Batch batch) throws NoResponseException {
        Deadline deadline = Deadline.after(BASE_TIMEOUT.plusSeconds(batch.heapBytes() >> 20));
        byte[] response = nodeClient.call(new NodeClient.Request(
                replica, InternalRoutes.BATCHES, batch.encodedBytes(), batch::writeTo, deadline::hasPassed));
        try {
            List<PieceOutcome> outcomes = BatchReply.decode(response).outcomes();
            if (outcomes.size() != batch.items().size()) {
                throw ErrorCode.CORRUPTED_DATA.exception(
                        outcomes.size() + " outcomes for " + batch.items().size() + " pieces");
            }
            return outcomes;
        } catch (ShardgateException unreadable) {
            throw new NoResponseException(
                    NoResponseException.Kind.CUT_OFF,
                    "No usable answer from " + replica + ": " + unreadable.message(),
                    unreadable);
        }
    }
}
