package io.shardgate.client;

import io.shardgate.auth.ClusterSecret;
import io.shardgate.binary.ByteReader;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.protocol.FailureCodec;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/** The HTTP client for calls to nodes, on pooled connections. It rethrows a node's error with the same code. */
public final class NodeClient implements AutoCloseable {
    private static final Duration CANCEL_CHECK_PERIOD = Duration.ofMillis(250);

    private final ClusterView cluster;
    private final ClusterSecret secret;
    private final CloseableHttpClient http;
    private final Map<HttpPost, Request> inFlight = new ConcurrentHashMap<>();
    private final BackgroundJob canceller;

    /**
     * A POST to one replica.
     *
     * @param bytes the body's length
     * @param shouldCancel is polled until the response is closed. Sockets have no write timeout, so this is the only
     *     limit on waiting for a node that has stalled.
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
        http = HttpClients.createMinimal(PoolingHttpClientConnectionManagerBuilder.create()
                .setTlsSocketStrategy((socket, host, port, attachment, context) -> new DefaultClientTlsStrategy(
                                credentials.tls().get(), HostnameVerificationPolicy.BUILTIN, null)
                        .upgrade(socket, host, port, attachment, context))
                .setMaxConnPerRoute(1024)
                .setMaxConnTotal(16_384)
                .setDefaultSocketConfig(SocketConfig.custom()
                        .setTcpNoDelay(true)
                        .setSoTimeout(Timeout.DISABLED)
                        .build())
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        .setConnectTimeout(Timeout.ofSeconds(2))
                        // A write to a connection that the node has closed would leave its outcome in doubt.
                        .setValidateAfterInactivity(TimeValue.ofMilliseconds(100))
                        .build())
                .build());
        canceller = new BackgroundJob("Watching the calls to nodes", scheduler, this::cancelAbandoned);
        canceller.wake();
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
        inFlight.put(post, request);
        Runnable release = () -> {
            inFlight.remove(post);
            post.cancel();
        };
        try {
            return new Response(bodyOf(http.executeOpen(HttpHost.create(address), post, null)), release);
        } catch (ShardgateException refusal) {
            release.run();
            throw refusal;
        } catch (IOException | RuntimeException failure) {
            release.run();
            throw noResponse(request, failure);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            http.close();
        } finally {
            canceller.cancel();
        }
    }

    private Duration cancelAbandoned() {
        inFlight.forEach((post, request) -> {
            if (request.shouldCancel().getAsBoolean()) {
                post.cancel();
            }
        });
        return CANCEL_CHECK_PERIOD;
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
        String who = request.to() + " at " + request.to().url();
        if (failure instanceof ConnectException
                || failure instanceof ConnectTimeoutException
                || failure instanceof UnknownHostException
                || failure instanceof NoRouteToHostException) {
            return new NoResponseException(NoResponseException.Kind.UNREACHABLE, "Cannot connect to " + who, failure);
        }
        if (failure instanceof SSLHandshakeException || failure instanceof SSLPeerUnverifiedException) {
            return new NoResponseException(
                    NoResponseException.Kind.UNREACHABLE,
                    "No TLS connection to " + who + ": " + failure.getMessage(),
                    failure);
        }
        return request.shouldCancel().getAsBoolean()
                ? new NoResponseException(NoResponseException.Kind.TOO_SLOW, "No answer in time from " + who, failure)
                : new NoResponseException(
                        NoResponseException.Kind.CUT_OFF,
                        "No answer from " + who + ": " + failure.getMessage(),
                        failure);
    }
}
