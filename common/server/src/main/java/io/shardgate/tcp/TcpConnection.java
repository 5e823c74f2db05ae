package io.shardgate.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.auth.Permission;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.io.Spool;
import io.shardgate.querylog.QueryOrigin;
import io.shardgate.querylog.StatementFacts;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The conversation with one client: a Hello, and then pings and queries, one at a time.
 *
 * <p>Packets do not say how long they are. After a statement has failed, the conversation goes on. After a packet that
 * could not be read to its end, the client gets the error and the connection is closed.
 */
final class TcpConnection {
    private static final Logger LOG = LoggerFactory.getLogger(TcpConnection.class);
    private static final int MAX_TABLES_ASKED = 16;
    private static final int KNOWN_TEXT_BYTES = 512;
    private static final int MAX_DROPPED_BEFORE_LOGIN = 64 << 10;

    private static final byte[] HTTP_REFUSAL = """
            HTTP/1.0 400 Bad Request\r
            Content-Type: text/plain\r
            \r
            This is the port of ClickHouse's native protocol. HTTP is at server.port.
            """.getBytes(UTF_8);

    private final ClientSocket socket;
    private final TcpLimits limits;
    private final TcpServices services;
    private final Semaphore queries;
    private final Executor threads;
    private NativeRevision revision = NativeRevision.LATEST;
    private boolean isLoggedIn;
    private String client = "";
    private String user = "";
    private String database = "";

    // Both are guarded by this object's lock.
    private boolean isInQuery;
    private boolean isStopping;

    TcpConnection(ClientSocket socket, TcpLimits limits, TcpServices services, Semaphore queries, Executor threads) {
        this.socket = socket;
        this.limits = limits;
        this.services = services;
        this.queries = queries;
        this.threads = threads;
    }

    /** Holds the conversation to its end, and closes the socket. */
    void serve() {
        closeAfter(() -> {
            int first = socket.peek();
            if (first >= 'A' && first <= 'Z') {
                socket.output().write(HTTP_REFUSAL);
                socket.linger(MAX_DROPPED_BEFORE_LOGIN);
            } else if (first >= 0) {
                try (TcpSession session = logIn()) {
                    converse(session);
                }
            }
        });
    }

    /** Answers the Hello with an error. */
    void refuse(ShardgateException reason) {
        closeAfter(() -> {
            throw reason;
        });
    }

    /** Closes the connection now if it is between queries, and otherwise after its query's answer. */
    synchronized void stop() {
        isStopping = true;
        if (!isInQuery) {
            socket.close();
        }
    }

    void close() {
        socket.close();
    }

    boolean isOverdue() {
        return socket.isOverdue();
    }

    private void closeAfter(SocketWork conversation) {
        socket.waitInAllFor(limits.helloTimeout());
        try {
            conversation.run();
        } catch (IOException | RuntimeException failure) {
            try {
                report(failure);
                if (setInQuery(false)) {
                    socket.waitInAllFor(isLoggedIn ? limits.stallTimeout() : limits.helloTimeout());
                    socket.linger(isLoggedIn ? limits.bodyBytes() : MAX_DROPPED_BEFORE_LOGIN);
                }
            } catch (IOException | ShardgateException gone) {
                LOG.debug("A client left before it had its error", gone);
            }
        } finally {
            socket.close();
        }
    }

    private TcpSession logIn() throws IOException {
        try {
            return logIn(ClientHello.read(socket));
        } catch (ShardgateException failure) {
            if (failure.kind() == ErrorKind.UNAUTHENTICATED || failure.kind() == ErrorKind.FORBIDDEN) {
                logRefusal(failure);
            }
            throw failure;
        }
    }

    private TcpSession logIn(ClientHello hello) {
        revision = hello.revision();
        client = hello.client();
        user = hello.credentials().name();
        database = hello.database().isEmpty() ? Schema.DEFAULT_DATABASE : hello.database();
        TcpLogin login = new TcpLogin(services.authenticator(), hello.credentials(), hello.database(), revision);
        login.user().require(Permission.DESCRIBE);
        return services.sessions().apply(login);
    }

    private void converse(TcpSession session) throws IOException {
        isLoggedIn = true;
        socket.waitEachTimeFor(limits.stallTimeout());
        packets().hello(session.timeZone());
        socket.output().flush();
        // Some clients hold back their quota key until their first packet.
        if (revision.has(Feature.ADDENDUM) && awaitPacket()) {
            ClientInfo.skipStrings(socket, 1);
        }
        while (awaitPacket() && answer(session)) {
            socket.shrink();
        }
    }

    private boolean awaitPacket() throws IOException {
        socket.waitEachTimeFor(limits.idleTimeout());
        try {
            return socket.peek() >= 0;
        } catch (ShardgateException closed) {
            // A pool that drops an idle connection has made no mistake.
            return false;
        } finally {
            socket.waitEachTimeFor(limits.stallTimeout());
        }
    }

    /** Returns whether the conversation goes on. */
    private boolean answer(TcpSession session) throws IOException {
        int type = socket.readByte();
        switch (type) {
            case ClientPacket.QUERY -> {
                if (!setInQuery(true)) {
                    return false;
                }
                runQuery(session);
                socket.output().flush();
                return setInQuery(false);
            }
            case ClientPacket.PING -> packets().pong();
            case ClientPacket.TABLES_STATUS -> packets().tablesStatus(readTables());
            case ClientPacket.CANCEL -> {
                // Its query has ended.
            }
            default -> throw ClientPacket.unexpected(type, "a query");
        }
        socket.output().flush();
        return true;
    }

    private void runQuery(TcpSession session) throws IOException {
        if (!queries.tryAcquire()) {
            ShardgateException busy =
                    ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception("This process is busy with " + limits.queries()
                            + " queries of the native protocol, and did not run this one. Send it again. If that many are usual,"
                            + " and none is a stalled insert, raise shardgate.tcp.max-queries");
            logRefusal(busy);
            throw busy;
        }
        try (Spool text = new Spool(services.scratch())) {
            QueryPacket query = readQuery(text);
            DataPacketReader blocks =
                    new DataPacketReader(socket, revision, query.isCompressed(), services, limits.bodyBytes());
            TcpExchange exchange =
                    new TcpExchange(session, query, revision, socket, blocks, services.scratch(), threads);
            try {
                exchange.run(services.processes(), originOf(query.id()), knownAtFirst(query));
            } catch (IOException | RuntimeException failure) {
                if (!exchange.isInStep()) {
                    throw failure;
                }
                report(failure);
            }
        } finally {
            queries.release();
        }
    }

    private QueryPacket readQuery(Spool text) throws IOException {
        try {
            return QueryPacket.read(socket, revision, text, limits.bodyBytes());
        } catch (ShardgateException failure) {
            logRefusal(failure);
            throw failure;
        }
    }

    /** What is logged of a query that fails before its first statement is read. */
    private StatementFacts knownAtFirst(QueryPacket query) throws IOException {
        Map<String, String> settings = new HashMap<>();
        query.settings().forEach(setting -> settings.put(setting.name(), setting.value()));
        return StatementFacts.unparsed(
                new String(query.text().input().readNBytes(KNOWN_TEXT_BYTES), UTF_8), database, settings);
    }

    private void logRefusal(ShardgateException failure) {
        services.processes().refused(originOf(""), StatementFacts.unparsed("", database, Map.of()), failure);
    }

    private QueryOrigin originOf(String queryId) {
        return QueryOrigin.of(
                user,
                socket.address(),
                socket.port(),
                QueryOrigin.TCP,
                queryId.isEmpty() ? QueryOrigin.newQueryId() : queryId,
                client);
    }

    /** Each table is said to be there. One that is not fails the statement that follows, with a better message. */
    private List<TableName> readTables() throws IOException {
        List<TableName> tables = new ArrayList<>();
        for (long left = socket.readCount("The number of tables", MAX_TABLES_ASKED); left > 0; left--) {
            tables.add(new TableName(
                    socket.readString("a database's name", ClientPacket.MAX_NAME_BYTES),
                    socket.readString("a table's name", ClientPacket.MAX_NAME_BYTES)));
        }
        return tables;
    }

    /** Returns false if the server is stopping. */
    private synchronized boolean setInQuery(boolean inQuery) {
        isInQuery = inQuery;
        return !isStopping;
    }

    private void report(Exception thrown) throws IOException {
        ShardgateException failure = ShardgateException.of(thrown);
        services.failures().accept(failure);
        packets().exception(failure.code().number(), failure.message());
        socket.output().flush();
    }

    private PacketWriter packets() {
        return new PacketWriter(socket.output(), revision, UnaryOperator.identity());
    }
}
