package io.shardgate.local;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Deadline;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.zookeeper.server.PurgeTxnLog;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.jspecify.annotations.Nullable;

/** A real ZooKeeper server on loopback. It keeps its port when it is stopped and started again. */
public final class EmbeddedZooKeeper implements AutoCloseable {
    private static final int TICK_MILLIS = 500;
    private static final int LONGEST_SESSION_MILLIS = 60_000;
    private static final int KEPT_SNAPSHOTS = 3;

    static {
        // ZooKeeper reads these once. Its default is to lay out 64 MB for each transaction log.
        System.setProperty("zookeeper.preAllocSize", "4096");
        System.setProperty("zookeeper.maxCnxns", "0");
    }

    private final Path folder;
    private @Nullable ReservedPort port;
    private @Nullable ServerCnxnFactory connections;

    public EmbeddedZooKeeper(Path folder) {
        this.folder = folder;
    }

    public synchronized void start() throws IOException {
        File files = Files.createDirectories(folder).toFile();
        PurgeTxnLog.purge(files, files, KEPT_SNAPSHOTS);
        ZooKeeperServer server = new ZooKeeperServer(files, files, TICK_MILLIS);
        server.setMaxSessionTimeout(LONGEST_SESSION_MILLIS);
        if (port == null) {
            port = ReservedPort.any();
        }
        ServerCnxnFactory started =
                ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), port()), 0);
        try {
            started.startup(server);
        } catch (InterruptedException interrupt) {
            throw Deadline.interrupted(interrupt);
        }
        connections = started;
    }

    public synchronized boolean isRunning() {
        return connections != null;
    }

    public synchronized int port() {
        return requireNonNull(port, "ZooKeeper has not been started").number();
    }

    public String address() {
        return LocalCluster.HOST + ":" + port();
    }

    public Path folder() {
        return folder;
    }

    public synchronized ZooKeeperServer server() {
        return requireNonNull(connections, "ZooKeeper is not running").getZooKeeperServer();
    }

    @Override
    public synchronized void close() throws IOException {
        stop();
        if (port != null) {
            port.close();
            port = null;
        }
    }

    public synchronized void stop() throws IOException {
        if (connections != null) {
            ZooKeeperServer server = server();
            connections.shutdown();
            server.getTxnLogFactory().close();
            connections = null;
        }
    }
}
