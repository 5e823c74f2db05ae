package io.shardgate.client;

import io.shardgate.auth.ClusterSecret;
import io.shardgate.binary.ByteReader;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.protocol.FailureCodec;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.function.BooleanSupplier;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;

/** The HTTP client for calls to nodes, on pooled connections. It rethrows a node's error with the same code. */
public final class NodeClient implements AutoCloseable {
    private final ClusterView cluster;
    private final ClusterSecret secret;
    private final HttpConnections connections;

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
        secret = credentials.secret();
        this.cluster = cluster;
        connections = new HttpConnections(credentials.tls(), scheduler);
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
        URI address = URI.create(to.url() + request.route());
        HttpPost post = new HttpPost(address);
        post.setHeader(
                InternalRoutes.ADDRESSEE_HEADER,
                InternalRoutes.addressee(cluster.topology().id(), to.shard(), to.name()));
        secret.toSend().ifPresent(value -> post.setHeader(InternalRoutes.SECRET_HEADER, value));
        post.setEntity(new EntityTemplate(
                request.bytes(), ContentType.APPLICATION_OCTET_STREAM, null, request.body()::writeTo));
        HttpConnections.Exchange exchange = connections.open(post, nameOf(to), request.shouldCancel());
        try {
            return new Response(bodyOf(exchange.response()), exchange.release());
        } catch (ShardgateException refusal) {
            exchange.close();
            throw refusal;
        } catch (IOException | RuntimeException failure) {
            exchange.close();
            throw noResponse(request, failure);
        }
    }

    @Override
    public void close() throws IOException {
        connections.close();
    }

    private static InputStream bodyOf(ClassicHttpResponse response) throws IOException {
        HttpEntity entity = response.getEntity();
        if (entity != null && InternalRoutes.FAILURE_TYPE.equals(entity.getContentType())) {
            throw FailureCodec.read(
                    new ByteReader("A node's refusal", entity.getContent().readAllBytes()));
        }
        if (entity == null || response.getCode() != 200) {
            throw new IOException("HTTP status " + response.getCode());
        }
        return entity.getContent();
    }

    private static NoResponseException noResponse(Request request, Exception failure) {
        return HttpConnections.noResponse(nameOf(request.to()), request.shouldCancel(), failure);
    }

    private static String nameOf(Replica replica) {
        return replica + " at " + replica.url();
    }
}
