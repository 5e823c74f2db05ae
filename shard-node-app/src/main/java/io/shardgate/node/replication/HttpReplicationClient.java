package io.shardgate.node.replication;

import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.PartInventory;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Sends replication requests to a peer's internal HTTP routes. */
public final class HttpReplicationClient implements ReplicationClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final NodeClient client;
    private final ClusterView cluster;
    private final PartStorage files;

    public HttpReplicationClient(NodeClient client, ClusterView cluster, PartStorage files) {
        this.client = client;
        this.cluster = cluster;
        this.files = files;
    }

    @Override
    public void push(Replica peer, List<Part> parts) {
        try (LocalParts.Pin ignored =
                files.localParts().pin(parts.stream().map(Part::name).toList())) {
            client.call(new NodeClient.Request(
                    peer,
                    InternalRoutes.PUSH,
                    PartStream.lengthOf(parts),
                    out -> PartStream.write(parts, files.folder(), out),
                    timeoutFor(peer, parts)));
        } catch (NoResponseException noResponse) {
            throw noResponse.toShardgateException();
        }
    }

    @Override
    public int fetch(Replica peer, List<Part> parts) {
        byte[] wanted = new PartInventory(0, parts).encode();
        try (NodeClient.Response answer =
                client.open(NodeClient.Request.of(peer, InternalRoutes.FETCH, wanted, timeoutFor(peer, parts)))) {
            return PartStream.read(answer.body(), files);
        } catch (NoResponseException noResponse) {
            throw noResponse.toShardgateException();
        } catch (IOException failure) {
            throw ErrorCode.NETWORK_ERROR.exception("Fetching from " + peer + " failed: " + failure, failure);
        }
    }

    @Override
    public PartInventory inventory(Replica peer) {
        return PartInventory.decode(call(peer, InternalRoutes.INVENTORY, new byte[0]));
    }

    @Override
    public List<BlockIdChunk> ids(Replica peer, BlockIdPage.Request request) {
        return BlockIdPage.read(call(peer, InternalRoutes.FETCH_IDS, request.encode()));
    }

    private byte[] call(Replica peer, String route, byte[] body) {
        try {
            return client.call(NodeClient.Request.of(peer, route, body, timeoutFor(peer, List.of())));
        } catch (NoResponseException noResponse) {
            throw noResponse.toShardgateException();
        }
    }

    /** Returns the test for a request's timeout. A peer that is still alive gets an extra second for each megabyte. */
    private BooleanSupplier timeoutFor(Replica peer, List<Part> parts) {
        Deadline soon = Deadline.after(TIMEOUT);
        Deadline late = Deadline.after(
                TIMEOUT.plusSeconds(parts.stream().mapToLong(Part::bytes).sum() >> 20));
        return () -> late.hasPassed() || (soon.hasPassed() && !cluster.isAlive(peer));
    }
}
