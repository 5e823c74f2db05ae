package io.shardgate.testkit.tcp;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;

/** One connection to a server on loopback. A test may use whole queries, or send any bytes and read what comes back. */
public final class NativeClient implements AutoCloseable {
    /** A test that would hang fails instead. */
    private static final int TIMEOUT_MILLIS = 60_000;

    private final Socket socket;
    private final InputStream input;
    private final ClientPackets packets;

    /** Sends nothing yet. */
    public NativeClient(Socket socket, ClientPackets packets) throws IOException {
        this.socket = socket;
        this.packets = packets;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        input = new BufferedInputStream(socket.getInputStream());
    }

    public NativeClient(int port, ClientPackets packets) throws IOException {
        this(new Socket(InetAddress.getLoopbackAddress(), port), packets);
    }

    /** Connects as {@code default}, without a password. */
    public static NativeClient connect(int port, ClientPackets packets, String database) throws IOException {
        NativeClient client = new NativeClient(port, packets);
        client.hello(database, "default", "").orThrow();
        return client;
    }

    public ClientPackets packets() {
        return packets;
    }

    public Answer hello(String database, String user, String password) throws IOException {
        return send(packets.hello(database, user, password)).readUntil("Hello");
    }

    public Answer query(String sql) throws IOException {
        return query(sql, Map.of());
    }

    /** @param settings the settings, and the parameters as {@code param_NAME} */
    public Answer query(String sql, Map<String, String> settings) throws IOException {
        return send(packets.query(sql, settings)).readUntil("EndOfStream");
    }

    /** Starts an insert whose rows come in blocks, and returns its header or its refusal. */
    public Answer beginInsert(String sql, Map<String, String> settings) throws IOException {
        return send(packets.query(sql, settings)).readUntil("Data");
    }

    /** @param blocks Data packets, from {@link ClientPackets} */
    public Answer insert(String sql, Map<String, String> settings, byte[]... blocks) throws IOException {
        Answer header = beginInsert(sql, settings);
        if (header.code() != 0) {
            return header;
        }
        for (byte[] block : blocks) {
            send(block);
        }
        return send(packets.endOfData()).readUntil("EndOfStream");
    }

    public NativeClient send(byte... bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return this;
    }

    /** Reads up to a packet of this name, an exception, the end of a query or that of the connection. */
    public Answer readUntil(String packet) throws IOException {
        return new AnswerReader(input, packets).readUntil(packet);
    }

    /** Closes only this side of the connection. */
    public NativeClient endOutput() throws IOException {
        socket.shutdownOutput();
        return this;
    }

    /** Waits for a byte or for the end of the connection, and says whether it was the end. */
    public boolean isClosedByServer() throws IOException {
        return input.read() < 0;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
