package io.shardgate.tcp;

import io.shardgate.block.Block;
import io.shardgate.concurrent.Cancellation;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.nativeformat.NativeBlockSpool;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertColumns;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.Receipt;
import io.shardgate.interpreter.ClientExchange;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.querylog.ProcessList;
import io.shardgate.querylog.QueryOrigin;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.querylog.StatementFacts;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import io.shardgate.type.Field;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One query's exchange with its client, from the end of the Query packet to the answer's last packet.
 *
 * <p>An insert's blocks are spooled up to the empty one, and then read as a Native body of HTTP would be. So a connection
 * that is cut stores nothing, and a retry is cut into the same blocks, however the client cut its own.
 */
public final class TcpExchange implements ClientExchange {
    private final TcpSession session;
    private final QueryPacket query;
    private final NativeRevision revision;
    private final ClientSocket socket;
    private final DataPacketReader blocks;
    private final Path scratch;
    private final PacketWriter packets;
    private final QueryMonitor monitor;

    /** The script's reader sees each change. */
    private final Map<String, String> parameters;

    private Consumer<Statement> onSessionChange = statement -> {};
    private @Nullable SpooledResult result;
    private QueryTracker tracker = QueryTracker.NONE;
    private int statements;
    private boolean onlyReads = true;
    private boolean takesProgress = true;
    private long writtenRows;
    private boolean isInStep = true;
    private boolean isAnswered;

    /** Writes whole packets. */
    public interface Packets {
        void writeTo(PacketWriter client) throws IOException;
    }

    TcpExchange(
            TcpSession session,
            QueryPacket query,
            NativeRevision revision,
            ClientSocket socket,
            DataPacketReader blocks,
            Path scratch,
            Executor threads) {
        this.session = session;
        this.query = query;
        this.revision = revision;
        this.socket = socket;
        this.blocks = blocks;
        this.scratch = scratch;
        parameters = new HashMap<>(query.parameters());
        packets = writerTo(socket.output());
        monitor = new QueryMonitor(socket, packets, threads);
    }

    /** Returns the query's statements. Their placeholders take the query's parameters, and else the session's. */
    public ScriptReader script(Map<String, String> ofSession, int maxStatementBytes) {
        ofSession.forEach(parameters::putIfAbsent);
        return new ScriptReader(query.text().input(), parameters, maxStatementBytes);
    }

    /** Is cancelled if the client asks for that or leaves, once {@link #watch} has been called. */
    public Cancellation cancellation() {
        return monitor.cancellation();
    }

    public QueryTracker tracker() {
        return tracker;
    }

    /** Starts to send progress and to look for a Cancel. A client that waits to send rows accepts no progress. */
    public void watch() {
        monitor.start();
    }

    /** Sends packets at once. If that fails, half a packet may be out, and the connection is closed. */
    public void send(Packets some) throws IOException {
        monitor.send(() -> {
            try {
                some.writeTo(packets);
                socket.output().flush();
            } catch (IOException | RuntimeException failure) {
                socket.close();
                throw failure;
            }
        });
    }

    /** Whether an earlier statement of the query has given the one result that it may have. */
    public boolean hasResult() {
        return result != null;
    }

    /** Ends the answer with another server's error. */
    public void fail(int code, String message) throws IOException {
        monitor.stop();
        isAnswered = true;
        send(client -> client.exception(code, message));
    }

    void onSessionChange(Consumer<Statement> listener) {
        onSessionChange = listener;
    }

    @Override
    public void begin(Statement statement) {
        statements++;
        onlyReads &= statement instanceof Statement.Query;
        if (statement instanceof Statement.Query && !query.wantsFinalResult()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "ClickHouse asks for a partial result, to merge with other shards'."
                            + " Make one gateway the only shard, or set distributed_group_by_no_merge=1");
        }
        if (!(statement instanceof Statement.InsertData)) {
            watch();
        }
    }

    @Override
    public Receipt insert(InsertService inserts, InsertRequest request, String format, InputStream data)
            throws IOException {
        // An older client sends its rows in blocks even if it has left them in the text, as clickhouse-client 18.16
        // does in a script.
        InputStream inline = revision.has(Feature.ROWS_IN_QUERY) ? inlineRows(data) : null;
        if (inline != null) {
            return inserts.fromBody(
                    request,
                    InputFormat.named(format),
                    new InsertBody(inline, query.text().size(), null, parameters));
        }
        if (statements > 1) {
            throw ErrorCode.SYNTAX_ERROR.exception(
                    "An INSERT whose rows come in blocks must be the only statement of its query");
        }
        takesProgress = revision.has(Feature.PROFILE_EVENTS_IN_INSERT);
        try (NativeBlockSpool rows = new NativeBlockSpool(scratch)) {
            receive(inserts.columnsOf(request), request, rows);
            return inserts.fromBody(
                    request, InputFormat.NATIVE, new InsertBody(rows.open(), rows.bytes(), null).admitted());
        }
    }

    @Override
    public void result(QueryInterpreter.Result rows) throws IOException {
        if (result != null) {
            throw ErrorCode.SYNTAX_ERROR.exception(
                    "A query of the native protocol has one result. Send the statements singly");
        }
        result = new SpooledResult(scratch);
        result.fill(rows, this::writerTo, monitor);
    }

    @Override
    public void inserted(Receipt receipt) {
        writtenRows += receipt.rows();
    }

    @Override
    public void sessionChanged(Statement statement, Session changed) {
        parameters.clear();
        parameters.putAll(changed.parameters());
        parameters.putAll(query.parameters());
        onSessionChange.accept(statement);
    }

    /** Runs the query and ends its answer. A failure is thrown, for the caller to send. */
    void run(ProcessList processes, QueryOrigin origin, StatementFacts first) throws IOException {
        try {
            runTracked(processes.begin(origin, first, cancellation()::isCancelled));
            sendResult();
        } catch (ShardgateException failure) {
            // Clients expect a query that they have cancelled to end well. For a write, that would be an
            // acknowledgement. And a query that someone else has killed would seem to have no rows.
            if (failure.code() != ErrorCode.QUERY_WAS_CANCELLED
                    || !onlyReads
                    || !cancellation().isCancelled()) {
                throw failure;
            }
        } finally {
            monitor.stop();
            if (result != null) {
                result.close();
            }
        }
        if (!isAnswered) {
            if ((onlyReads || hasResult()) && monitor.hasClientLeft()) {
                // A client that has closed only its own side still reads, and would take a part for the whole result.
                throw ErrorCode.QUERY_WAS_CANCELLED.exception("The client has closed its side of the connection");
            }
            if (takesProgress) {
                monitor.reportProgress(writtenRows);
            }
            packets.endOfStream();
        }
    }

    /** Whether the client's next byte starts a packet, so that the connection can go on after a failure. */
    boolean isInStep() {
        return isInStep;
    }

    private void runTracked(QueryTracker begun) throws IOException {
        try (begun) {
            tracker = begun;
            cancellation().onCancel(begun::clientLeft);
            try {
                refuseAttachments();
                session.run(query, this);
            } catch (IOException | RuntimeException failure) {
                begun.failed(failure);
                throw failure;
            }
        }
    }

    private void refuseAttachments() throws IOException {
        isInStep = false;
        boolean hasAny = blocks.skipAttachments();
        isInStep = true;
        if (hasAny) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "External tables are not supported, and so neither is GLOBAL IN from ClickHouse. Put the values into the query");
        }
    }

    private void receive(InsertColumns columns, InsertRequest request, NativeBlockSpool rows) throws IOException {
        onlyReads = false;
        Settings settings = request.settings();
        List<Field> fields = InsertHeader.fields(columns, settings);
        Optional<String> defaults = InsertHeader.defaults(
                fields,
                session.declaredColumns(request.table()).orElseGet(() -> InsertHeader.declared(columns)),
                settings);
        if (defaults.isPresent()) {
            packets.tableColumns(defaults.get());
        }
        packets.data(Block.empty(fields), settings);
        socket.output().flush();
        isInStep = false;
        boolean isComplete = blocks.receiveRows(fields, rows, () -> send(PacketWriter::profileEvents));
        isInStep = true;
        if (!isComplete) {
            throw ErrorCode.QUERY_WAS_CANCELLED.exception(
                    "The client has cancelled the insert, and nothing was stored");
        }
    }

    private void sendResult() throws IOException {
        SpooledResult spooled = result;
        for (int i = 0;
                spooled != null && i < spooled.packets() && !cancellation().isCancelled();
                i++) {
            int number = i;
            send(client -> spooled.copyPacket(number, socket.output()));
        }
    }

    private PacketWriter writerTo(OutputStream out) {
        return new PacketWriter(out, revision, query.compression());
    }

    /** Returns the rows that are in the query's text, or null if only white space follows the statement. */
    private static @Nullable InputStream inlineRows(InputStream data) throws IOException {
        ByteArrayOutputStream start = new ByteArrayOutputStream();
        for (int next = data.read(); next >= 0; next = data.read()) {
            start.write(next);
            if (" \t\r\n".indexOf(next) < 0 || start.size() > ClientPacket.MAX_NAME_BYTES) {
                return new SequenceInputStream(new ByteArrayInputStream(start.toByteArray()), data);
            }
        }
        return null;
    }
}
