package io.shardgate.client;

import io.shardgate.auth.ClusterSecret;
import io.shardgate.binary.ByteReader;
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

/** Posts to another process's internal routes with the cluster secret. It rethrows that process's error with the same code. */
public final class InternalClient implements AutoCloseable {
    private final ClusterSecret secret;
    private final HttpConnections connections;

    /**
     * @param addressee see {@link InternalRoutes#ADDRESSEE_HEADER}
     * @param who names the process in messages
     */
    public record Target(String url, String addressee, String who) {}

    public InternalClient(NodeClientCredentials credentials, Scheduler scheduler) {
        secret = credentials.secret();
        connections = new HttpConnections(credentials.tls(), scheduler);
    }

    /** @param shouldCancel see {@link HttpConnections#open} */
    public NodeClient.Response open(Target to, long bytes, DurableFiles.Content body, BooleanSupplier shouldCancel)
            throws NoResponseException {
        HttpPost post = new HttpPost(URI.create(to.url()));
        post.setHeader(InternalRoutes.ADDRESSEE_HEADER, to.addressee());
        secret.toSend().ifPresent(value -> post.setHeader(InternalRoutes.SECRET_HEADER, value));
        post.setEntity(new EntityTemplate(bytes, ContentType.APPLICATION_OCTET_STREAM, null, body::writeTo));
        HttpConnections.Exchange exchange = connections.open(post, to.who(), shouldCancel);
        try {
            return new NodeClient.Response(bodyOf(exchange.response()), exchange.release());
        } catch (ShardgateException refusal) {
            exchange.close();
            throw refusal;
        } catch (IOException | RuntimeException failure) {
            exchange.close();
            throw HttpConnections.noResponse(to.who(), shouldCancel, failure);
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
                    new ByteReader("A refusal", entity.getContent().readAllBytes()));
        }
        if (entity == null || response.getCode() != 200) {
            throw new IOException("HTTP status " + response.getCode());
        }
        return entity.getContent();
    }
}
