package io.shardgate.tcp;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens for clients of the native protocol. Each connection has a thread, which does nothing while the client is idle.
 * The number of queries is limited apart from that of connections, so idle ones hold up nobody.
 */
public final class TcpServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TcpServer.class);
    private static final int BACKLOG = 1024;
    private static final Duration SWEEP_INTERVAL = Duration.ofMillis(250);

    /** How many connections past the limit are told so. Any more are closed without a word. */
    private static final int MAX_BEING_REFUSED = 64;

    private final ServerSocket listener = new ServerSocket();
    private final Tls tls;
    private final TcpLimits limits;
    private final TcpServices services;
    private final Semaphore queries;
    private final ExecutorService threads = Executors.newCachedThreadPool(TcpServer::newThread);

    /** Its lock also guards {@link #isStopping}. */
    private final Set<TcpConnection> connections = new HashSet<>();

    private final Future<?> accepting;
    private boolean isStopping;

    /** Puts TLS on an accepted socket, if it is configured. The handshake waits for the first read. */
    public interface Tls {
        Tls NONE = socket -> socket;

        Socket secure(Socket accepted) throws IOException;
    }

    public TcpServer(InetSocketAddress address, Tls tls, TcpLimits limits, TcpServices services) throws IOException {
        this.tls = tls;
        this.limits = limits;
        this.services = services;
        queries = new Semaphore(limits.queries());
        try {
            listener.bind(address, BACKLOG);
        } catch (IOException taken) {
            listener.close();
            throw taken;
        }
        accepting = threads.submit(this::acceptAll);
        sweepLater();
    }

    public int port() {
        return listener.getLocalPort();
    }

    public int connections() {
        synchronized (connections) {
            return connections.size();
        }
    }

    public int queries() {
        return limits.queries() - queries.availablePermits();
    }

    /** Whether the thread that accepts connections has died, as after running out of memory. */
    public boolean hasFailed() {
        return accepting.isDone() && !listener.isClosed();
    }

    /** Takes no more connections or queries, and runs the action once those under way have been answered. */
    public void drain(Runnable whenDone) {
        stopListening().forEach(TcpConnection::stop);
        threads.execute(() -> {
            synchronized (connections) {
                Deadline.NEVER.await(connections, connections::isEmpty);
            }
            whenDone.run();
        });
    }

    /** Cuts every connection. */
    @Override
    public void close() {
        stopListening().forEach(TcpConnection::close);
        threads.shutdown();
    }

    private List<TcpConnection> stopListening() {
        try {
            listener.close();
        } catch (IOException failure) {
            LOG.warn("The native protocol's port could not be closed", failure);
        }
        synchronized (connections) {
            isStopping = true;
            return List.copyOf(connections);
        }
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                admit(listener.accept());
            } catch (IOException failure) {
                if (!listener.isClosed()) {
                    // The process may be out of file descriptors, which passes.
                    LOG.warn("A connection of the native protocol could not be accepted: {}", failure.toString());
                    Deadline.sleep(SWEEP_INTERVAL);
                }
            }
        }
    }

    private void admit(Socket accepted) throws IOException {
        TcpConnection connection;
        try {
            accepted.setTcpNoDelay(true);
            accepted.setKeepAlive(true);
            connection = new TcpConnection(
                    new ClientSocket(accepted, tls.secure(accepted)), limits, services, queries, threads);
        } catch (IOException gone) {
            accepted.close();
            return;
        }
        synchronized (connections) {
            if (isStopping || connections.size() - MAX_BEING_REFUSED >= limits.connections()) {
                connection.close();
                return;
            }
            boolean hasRoom = connections.size() < limits.connections();
            threads.execute(() -> serve(connection, hasRoom));
            connections.add(connection);
        }
    }

    private void serve(TcpConnection connection, boolean hasRoom) {
        try {
            if (hasRoom) {
                connection.serve();
            } else {
                connection.refuse(
                        ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception("This process has " + limits.connections()
                                + " connections of the native protocol (shardgate.tcp.max-connections). Try again"));
            }
        } finally {
            synchronized (connections) {
                connections.remove(connection);
                connections.notifyAll();
            }
        }
    }

    private void sweepLater() {
        CompletableFuture.delayedExecutor(SWEEP_INTERVAL.toMillis(), TimeUnit.MILLISECONDS, threads)
                .execute(() -> {
                    synchronized (connections) {
                        connections.stream().filter(TcpConnection::isOverdue).forEach(TcpConnection::close);
                    }
                    sweepLater();
                });
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(work, "shardgate-tcp");
        thread.setDaemon(true);
        return thread;
    }
}
