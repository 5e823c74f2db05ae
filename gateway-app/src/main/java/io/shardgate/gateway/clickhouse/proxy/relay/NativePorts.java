package io.shardgate.gateway.clickhouse.proxy.relay;

import io.shardgate.auth.Credentials;
import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.proxy.upstream.Call;
import io.shardgate.gateway.clickhouse.proxy.upstream.Reply;
import io.shardgate.gateway.clickhouse.proxy.upstream.Servers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections to the servers' native ports, in the order that statements over HTTP have. A server with an https
 * URL is reached with TLS. Unless its port is configured, the server is asked for it.
 */
public final class NativePorts {
    private static final Duration CONNECT_WAIT = Duration.ofSeconds(2);
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(10);

    private final Servers servers;
    private final Map<URI, Integer> configured;
    private final Credentials delivery;
    private final Supplier<SSLContext> tls;
    private final Map<URI, Port> reported = new ConcurrentHashMap<>();

    /** @param displayName the name that the server must give itself there, or null if any will do */
    private record Port(int number, @Nullable String displayName) {}

    /** @param delivery the account that asks for the ports */
    public NativePorts(Servers servers, Map<URI, Integer> configured, Credentials delivery, Supplier<SSLContext> tls) {
        this.servers = servers;
        this.configured = configured;
        this.delivery = delivery;
        this.tls = tls;
    }

    /** The server that a new connection would try first. */
    public URI preferred() {
        return servers.inOrder().get(0);
    }

    /**
     * @param database empty for the user's default
     * @throws ClickHouseException if a server refuses the login
     */
    public ServerConnection connect(Credentials login, String database, NativeRevision revision)
            throws NoResponseException, ClickHouseException {
        List<URI> order = servers.inOrder();
        for (int i = 0; ; i++) {
            URI server = order.get(i);
            try {
                return connect(server, login, database, revision);
            } catch (IOException | NoResponseException | ShardgateException failure) {
                reported.remove(server);
                if (i == order.size() - 1) {
                    throw new NoResponseException(
                            NoResponseException.Kind.UNREACHABLE,
                            "Cannot connect to the native port of ClickHouse at " + server + ": " + failure.getMessage()
                                    + ". If the server is up, check shardgate.clickhouse.tcp-ports",
                            failure);
                }
            }
        }
    }

    private ServerConnection connect(URI server, Credentials login, String database, NativeRevision revision)
            throws IOException, NoResponseException, ClickHouseException {
        Port port = portOf(server);
        Socket socket = new Socket();
        try {
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            socket.setSoTimeout((int) ANSWER_WAIT.toMillis());
            socket.connect(new InetSocketAddress(server.getHost(), port.number()), (int) CONNECT_WAIT.toMillis());
            ServerConnection connection =
                    new ServerConnection(server, isSecure(server) ? secured(socket, server) : socket, login, revision);
            String name = connection.logIn(database);
            // Where ports are mapped, another server may have the number. That could even be this gateway.
            if (port.displayName() != null && !name.equals(port.displayName())) {
                throw new IOException("Port " + port.number() + " belongs to " + name + ", not " + port.displayName());
            }
            return connection;
        } catch (IOException | ClickHouseException | RuntimeException failure) {
            socket.close();
            throw failure;
        }
    }

    private Port portOf(URI server) throws IOException, NoResponseException {
        Integer given = configured.get(server);
        if (given != null) {
            return new Port(given, null);
        }
        Port port = reported.get(server);
        if (port == null) {
            port = askForPort(server);
            reported.put(server, port);
        }
        return port;
    }

    private Port askForPort(URI server) throws IOException, NoResponseException {
        String sql = "SELECT getServerPort('" + (isSecure(server) ? "tcp_port_secure" : "tcp_port") + "') FORMAT TSV";
        try (Reply reply = servers.sendTo(server, Call.of(delivery, sql), Deadline.after(ANSWER_WAIT)::hasPassed)) {
            String answer = reply.text().strip();
            if (!reply.isSuccess() || !answer.matches("\\d{1,5}")) {
                throw new IOException("It does not say which port that is: " + answer);
            }
            Optional<String> name = reply.header("X-ClickHouse-Server-Display-Name");
            return new Port(Integer.parseInt(answer), name.orElse(null));
        }
    }

    /** As over HTTP, the server's certificate must name its address. */
    private Socket secured(Socket plain, URI server) throws IOException {
        SSLSocket socket =
                (SSLSocket) tls.get().getSocketFactory().createSocket(plain, server.getHost(), plain.getPort(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }

    private static boolean isSecure(URI server) {
        return server.getScheme().equals("https");
    }
}
