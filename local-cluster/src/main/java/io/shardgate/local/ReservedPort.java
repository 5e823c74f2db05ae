package io.shardgate.local;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * A loopback port for a server that must know it before binding it, or that restarts on it. An ephemeral port will not
 * do, because an outgoing connection could take it while the server is down.
 */
public final class ReservedPort implements AutoCloseable {
    // These ports lie below the ranges from which Linux, macOS and Windows give ports to connections.
    private static final int FIRST = 12_000;
    private static final int END = 18_000;

    /** This socket holds the next port, which tells every other process that the pair is reserved. */
    private final ServerSocket token;

    private ReservedPort(ServerSocket token) {
        this.token = token;
    }

    public static ReservedPort any() throws IOException {
        for (int port = FIRST; port < END; port += 2) {
            try {
                return reserve(port);
            } catch (BindException taken) {
                // The next pair may be free.
            }
        }
        throw new BindException("No loopback port from " + FIRST + " to " + END + " is free");
    }

    public int number() {
        return token.getLocalPort() - 1;
    }

    @Override
    public void close() throws IOException {
        token.close();
    }

    private static ReservedPort reserve(int port) throws IOException {
        ServerSocket token = bind(port + 1);
        try {
            bind(port).close();
        } catch (IOException failure) {
            token.close();
            throw failure;
        }
        return new ReservedPort(token);
    }

    private static ServerSocket bind(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }
}
