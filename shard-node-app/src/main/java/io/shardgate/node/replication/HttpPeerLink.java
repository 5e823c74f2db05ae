package io.shardgate.node.replication;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.dedup.IdChunk;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.part.Holdings;
import io.shardgate.node.part.PartFiles;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.Inventory;
import io.shardgate.peer.InternalRoutes;
import io.shardgate.peer.NoAnswerException;
import io.shardgate.peer.PeerClient;
import io.shardgate.work.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

public final class HttpPeerLink implements PeerLink {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final PeerClient client;
    private final ClusterView cluster;
    private final PartFiles files;

    public HttpPeerLink(PeerClient client, ClusterView cluster, PartFiles files) {
        this.client = client;
        this.cluster = cluster;
        this.files = files;
    }

    @Override
    public void push(Replica peer, List<Part> parts) {
        try (Holdings.Pin ignored =
                files.holdings().pin(parts.stream().map(Part::name).toList())) {
            client.call(new PeerClient.Request(
                    peer,
                    InternalRoutes.PUSH,
                    PartStream.lengthOf(parts),
                    out -> PartStream.write(parts, files.folder(), out),
                    patienceFor(peer, parts)));
        } catch (NoAnswerException silence) {
            throw silence.catalogued();
        }
    }

    @Override
    public int fetch(Replica peer, List<Part> parts) {
        byte[] wanted = new Inventory(0, parts).encode();
        try (PeerClient.Answer answer =
                client.open(PeerClient.Request.of(peer, InternalRoutes.FETCH, wanted, patienceFor(peer, parts)))) {
            return PartStream.read(answer.body(), files);
        } catch (NoAnswerException silence) {
            throw silence.catalogued();
        } catch (IOException failure) {
            throw ErrorCode.NETWORK_ERROR.exception("Fetching from " + peer + " failed: " + failure, failure);
        }
    }

    @Override
    public Inventory inventory(Replica peer) {
        return Inventory.decode(call(peer, InternalRoutes.INVENTORY, new byte[0]));
    }

    @Override
    public List<IdChunk> ids(Replica peer, IdPage.Request request) {
        return IdPage.read(call(peer, InternalRoutes.FETCH_IDS, request.encode()));
    }

    private byte[] call(Replica peer, String route, byte[] body) {
        try {
            return client.call(PeerClient.Request.of(peer, route, body, patienceFor(peer, List.of())));
        } catch (NoAnswerException silence) {
            throw silence.catalogued();
        }
    }

    /** A second more for each megabyte, unless the peer has lost its sign of life. */
    private BooleanSupplier patienceFor(Replica peer, List<Part> parts) {
        Deadline soon = Deadline.after(PATIENCE);
        Deadline late = Deadline.after(
                PATIENCE.plusSeconds(parts.stream().mapToLong(Part::bytes).sum() >> 20));
        return () -> late.hasPassed() || (soon.hasPassed() && !cluster.isAlive(peer));
    }
}
