package io.shardgate.client;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.BooleanSupplier;

/** The HTTP client for calls to nodes, on pooled connections. It rethrows a node's error with the same code. */
public final class NodeClient implements AutoCloseable {
    private final ClusterView cluster;
    private final InternalClient client;

    /**
     * A POST to one replica.
     *
     * @param bytes the body's length
     * @param shouldCancel see {@link HttpConnections#open}
     */
    public record Request(
            Replica to, String route, long bytes, DurableFiles.Content body, BooleanSupplier shouldCancel) {
        public static Request of(Replica to, String route, byte[] body, BooleanSupplier isHopeless) {
            return new Request(to, route, body.length, out -> out.write(body), isHopeless);
        }
    }

    /** A response's body, which the caller must close. Reading it to its end keeps the connection for the next call. */
    public record Response(InputStream body, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    public NodeClient(ClusterView cluster, NodeClientCredentials credentials, Scheduler scheduler) {

        this.cluster = cluster;
        client = new InternalClient(credentials, scheduler);
    }

    /** Sends the request and reads the whole response. */
    public byte[] call(Request request) throws NoResponseException {
        try (Response response = open(request)) {
            return response.body().readAllBytes();
        } catch (IOException failure) {
            throw noResponse(request, failure);
        }
    }

    public Response open(Request request) throws NoResponseException {
        Replica to = request.to();
        String addressee = InternalRoutes.addressee(cluster.topology().id(), to.shard(), to.name());
        return client.open(
                new InternalClient.Target(to.url() + request.route(), addressee, nameOf(to)),
                request.bytes(),
                request.body(),
                request.shouldCancel());
    }

    @Override
    public void close() throws IOException {
        client.close();
    }

    private static NoResponseException noResponse(Request request, Exception failure) {
        return HttpConnections.noResponse(nameOf(request.to()), request.shouldCancel(), failure);
    }

    private static String nameOf(Replica replica) {
        return replica + " at " + replica.url();
    }
}
