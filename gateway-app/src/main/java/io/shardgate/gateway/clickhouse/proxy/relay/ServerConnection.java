package io.shardgate.gateway.clickhouse.proxy.relay;

import io.shardgate.auth.Credentials;
import io.shardgate.binary.ByteWriter;
import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.proxy.relay.ServerInput.ConnectionLostException;
import io.shardgate.settings.ServerVersion;
import io.shardgate.tcp.QueryPacket;
import io.shardgate.tcp.QuerySetting;
import io.shardgate.tcp.TcpExchange;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a server's native port, which serves one client and holds its session. It speaks the client's revision
 * where it can, so that ClickHouse lays the blocks out as that client reads them.
 */
public final class ServerConnection implements AutoCloseable {
    private static final int HELLO = 0;
    private static final int CANCEL = 3;
    private static final int PING_AND_PONG = 4;

    /** The first revision in which settings are strings, and their types need not be known. */
    private static final long MIN_REVISION = 54429;

    private static final int POLL_MILLIS = 100;
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(10);

    private final URI server;
    private final Socket socket;
    private final ServerInput input;
    private final Credentials login;
    private final NativeRevision clientRevision;
    private NativeRevision revision;
    private @Nullable Deadline afterCancel;

    /** @param server the URL by which the server is configured */
    ServerConnection(URI server, Socket socket, Credentials login, NativeRevision clientRevision) throws IOException {
        this.server = server;
        this.socket = socket;
        this.clientRevision = clientRevision;
        this.login = login;
        revision = new NativeRevision(Math.max(MIN_REVISION, clientRevision.number()));
        socket.setSoTimeout(POLL_MILLIS);
        input = new ServerInput(socket.getInputStream());
    }

    /** Returns the server's display name. */
    String logIn(String database) throws IOException, ClickHouseException {
        ByteWriter hello = new ByteWriter();
        hello.writeVarUInt(HELLO);
        hello.writeString(QueryRequest.CLIENT_NAME);
        hello.writeVarUInt(ServerVersion.MAJOR);
        hello.writeVarUInt(ServerVersion.MINOR);
        hello.writeVarUInt(revision.number());
        List.of(database, login.name(), login.password()).forEach(hello::writeString);
        if (ask(hello.toBytes()) == AnswerRelay.EXCEPTION) {
            throw AnswerRelay.readException(input);
        }
        if (input.readByte() != HELLO) {
            throw new IOException("Its answer is not that of ClickHouse's native protocol");
        }
        return readHello();
    }

    public URI server() {
        return server;
    }

    /** Whether the server still answers. A query on a connection that it has closed would have an unknown outcome. */
    public boolean isAlive() {
        try {
            return ask((byte) PING_AND_PONG) == PING_AND_PONG && input.readByte() == PING_AND_PONG;
        } catch (IOException lost) {
            return false;
        }
    }

    /**
     * Runs a statement with the query's settings and parameters, and relays its answer up to the last packet. If the
     * client cancels, so does this. Unless it returns or the server refuses, the connection is closed.
     *
     * @param flags further settings to turn on
     * @throws IOException if the client cannot be written to
     */
    public void run(QueryPacket query, byte[] statement, List<String> flags, TcpExchange client, WriteListener writes)
            throws ClickHouseException, NoResponseException, IOException {
        byte[] request = request(query, statement, flags);
        afterCancel = null;
        input.checkWhileWaiting(() -> passOn(client));
        try {
            write(request);
            new AnswerRelay(
                            input,
                            revision,
                            clientRevision,
                            query.isCompressed(),
                            packets -> client.send(writer -> writer.relayed(packets)),
                            writes)
                    .toEnd();
        } catch (ConnectionLostException | ShardgateException lost) {
            close();
            throw new NoResponseException(
                    NoResponseException.Kind.CUT_OFF,
                    "No whole answer from ClickHouse at " + server + ": " + lost.getMessage(),
                    lost);
        } catch (IOException | RuntimeException failure) {
            close();
            throw failure;
        }
    }

    /** ClickHouse cancels the query of a connection that closes. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException ignored) {
            // Nothing more was to be sent.
        }
    }

    private String readHello() throws IOException {
        // The server's name, and its major and minor version.
        AnswerRelay.text(input);
        input.readVarUInt();
        input.readVarUInt();
        long ofServer = input.readVarUInt();
        if (ofServer < revision.number()) {
            revision = new NativeRevision(ofServer);
            // The revisions from this one on have the same blocks.
            if (!revision.has(Feature.CUSTOM_SERIALIZATION)) {
                throw new IOException("It is older than 22.2");
            }
        }
        // The display name comes between the time zone and the version's last number.
        AnswerRelay.text(input);
        String displayName = AnswerRelay.text(input);
        input.readVarUInt();
        if (revision.has(Feature.ADDENDUM)) {
            // The quota key is empty.
            write((byte) 0);
        }
        return displayName;
    }

    private byte[] request(QueryPacket query, byte[] statement, List<String> flags) throws IOException {
        if (!query.parameters().isEmpty() && !revision.has(Feature.PARAMETERS)) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "ClickHouse at " + server + " is too old for parameters in the native protocol. Use HTTP");
        }
        List<QuerySetting> further = new ArrayList<>();
        flags.forEach(name -> further.add(new QuerySetting(name, "1", true, null)));
        if (!clientRevision.has(Feature.LOW_CARDINALITY)) {
            further.add(new QuerySetting("low_cardinality_allow_in_native_format", "0", true, null));
        }
        return QueryRequest.of(query, statement, further, login.name(), revision);
    }

    private void passOn(TcpExchange client) throws IOException {
        if (afterCancel != null) {
            giveUpAfter(afterCancel);
        } else if (client.cancellation().isCancelled()
                || client.tracker().cancellation().isCancelled()) {
            afterCancel = Deadline.after(ANSWER_WAIT);
            write((byte) CANCEL);
        }
    }

    /** Sends a packet that is answered at once, and returns the answer's first byte without consuming it. */
    private int ask(byte... packet) throws IOException {
        Deadline deadline = Deadline.after(ANSWER_WAIT);
        input.checkWhileWaiting(() -> giveUpAfter(deadline));
        write(packet);
        return input.peek();
    }

    private static void giveUpAfter(Deadline deadline) throws IOException {
        if (deadline.hasPassed()) {
            throw new IOException("It has not answered in " + ANSWER_WAIT.toSeconds() + " seconds");
        }
    }

    private void write(byte... bytes) throws ConnectionLostException {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException failure) {
            throw new ConnectionLostException(failure.getMessage(), failure);
        }
    }
}
