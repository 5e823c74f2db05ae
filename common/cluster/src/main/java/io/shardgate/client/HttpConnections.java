package io.shardgate.client;

import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/**
 * A pool of HTTP connections to the shards. It sends each request once and as it is: it does not retry, follow
 * redirects, decompress, keep cookies or add credentials.
 */
public final class HttpConnections implements AutoCloseable {
    private static final Duration CANCEL_CHECK_PERIOD = Duration.ofMillis(250);

    /** ClickHouse can report a query's progress in headers, ten times a second. This lasts for over two hours. */
    private static final int MAX_HEADERS = 100_000;

    private final CloseableHttpClient http;
    private final Map<HttpUriRequestBase, BooleanSupplier> inFlight = new ConcurrentHashMap<>();
    private final BackgroundJob canceller;

    /** A response of any status, which the caller must close. Reading its body to the end keeps the connection. */
    public record Exchange(ClassicHttpResponse response, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    /** @param tls the context for https addresses. A server's certificate must name its address. */
    public HttpConnections(Supplier<SSLContext> tls, Scheduler scheduler) {
        http = HttpClients.createMinimal(PoolingHttpClientConnectionManagerBuilder.create()
                .setTlsSocketStrategy((socket, host, port, attachment, context) -> new DefaultClientTlsStrategy(
                                tls.get(), HostnameVerificationPolicy.BUILTIN, null)
                        .upgrade(socket, host, port, attachment, context))
                .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                        .http1Config(Http1Config.custom()
                                .setMaxHeaderCount(MAX_HEADERS)
                                .build())
                        .build())
                .setMaxConnPerRoute(1024)
                .setMaxConnTotal(16_384)
                .setDefaultSocketConfig(SocketConfig.custom()
                        .setTcpNoDelay(true)
                        .setSoTimeout(Timeout.DISABLED)
                        .build())
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        .setConnectTimeout(Timeout.ofSeconds(2))
                        // A write to a connection that the server has closed would leave its outcome in doubt.
                        .setValidateAfterInactivity(TimeValue.ofMilliseconds(100))
                        .build())
                .build());
        canceller = new BackgroundJob("Watching the calls to shards", scheduler, this::cancelAbandoned);
        canceller.wake();
    }

    /**
     * Sends the request, and returns when the response's headers have come.
     *
     * @param who names the server in messages
     * @param shouldCancel is polled until the exchange is closed. Sockets have no write timeout, so this is the only
     *     limit on waiting for a server that has stalled.
     */
    public Exchange open(HttpUriRequestBase request, String who, BooleanSupplier shouldCancel)
            throws NoResponseException {
        inFlight.put(request, shouldCancel);
        Runnable release = () -> {
            inFlight.remove(request);
            request.cancel();
        };
        try {
            HttpHost host = new HttpHost(request.getScheme(), request.getAuthority());
            return new Exchange(http.executeOpen(host, request, null), release);
        } catch (IOException | RuntimeException failure) {
            release.run();
            throw noResponse(who, shouldCancel, failure);
        }
    }

    /** Says how far a request got, from the failure of sending it or of reading its response. */
    public static NoResponseException noResponse(String who, BooleanSupplier shouldCancel, Exception failure) {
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
        return shouldCancel.getAsBoolean()
                ? new NoResponseException(NoResponseException.Kind.TOO_SLOW, "No answer in time from " + who, failure)
                : new NoResponseException(
                        NoResponseException.Kind.CUT_OFF,
                        "No answer from " + who + ": " + failure.getMessage(),
                        failure);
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
        inFlight.forEach((request, shouldCancel) -> {
            if (shouldCancel.getAsBoolean()) {
                request.cancel();
            }
        });
        return CANCEL_CHECK_PERIOD;
    }
}
