package io.shardgate.tcp;

import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.auth.User;
import io.shardgate.cluster.ClusterView;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.Insert;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.interpreter.ClusterNames;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.MutationInterpreter;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.StatementValidator;
import io.shardgate.protocol.Piece;
import io.shardgate.query.QueryEngine;
import io.shardgate.querylog.ProcessList;
import io.shardgate.querylog.QueryLog;
import io.shardgate.querylog.QueryLogFiles;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/** The real server, interpreter and insert path, on one table whose pieces go to a list instead of the shards. */
final class TestServer implements AutoCloseable {
    static final Duration LONG = Duration.ofMinutes(5);
    static final TcpLimits LIMITS = new TcpLimits(2000, 8, 8 << 20, LONG, LONG, LONG);
    static final long MEMORY_BYTES = 256 << 20;

    private static final Path SCRATCH = Path.of("target");
    private static final ProcessList PROCESSES = processList();
    private static final QueryEngine ENGINE =
            new QueryEngine(SCRATCH.resolve("tcp-queries").toAbsolutePath(), List.of(), 64 << 20);
    private static final Schema SCHEMA = SchemaChange.apply(
            Schema.INITIAL.upgraded(),
            (Statement.Ddl) SqlParser.statement("""
                    CREATE TABLE t (id UInt64, s String DEFAULT concat('it''s ', toString(id)), lc LowCardinality(String),
                        a Array(Nullable(Int32)), d DateTime('Asia/Tokyo'))
                    ENGINE = ReplicatedMergeTree ORDER BY id"""),
            "default",
            (query, known) -> List.of());

    final List<Piece> stored = new CopyOnWriteArrayList<>();
    final List<ShardgateException> failures = new CopyOnWriteArrayList<>();
    final MemoryBudget memory = new MemoryBudget(MEMORY_BYTES, Duration.ofSeconds(20));
    final MeterRegistry meters = new SimpleMeterRegistry();
    final InsertService inserts =
            new InsertService(() -> SCHEMA, this::store, memory, RequestLimits.DEFAULTS, meters, Clock.systemUTC());
    final TcpServer tcp;

    private static ProcessList processList() {
        Scheduler scheduler = new ThreadPoolScheduler("test");
        QueryLogFiles files = new QueryLogFiles(SCRATCH.resolve("tcp-query-log"), 1 << 20, Duration.ofMinutes(1));
        return new ProcessList(
                new QueryLog(files, Clock.systemUTC(), scheduler, new SimpleMeterRegistry(), table -> false),
                Clock.systemUTC(),
                scheduler);
    }

    TestServer() {
        this(LIMITS);
    }

    TestServer(TcpLimits limits) {
        Interpreter interpreter = interpreter();
        TcpServices services = new TcpServices(
                anyone -> User.UNRESTRICTED,
                login -> new InterpretingSession(interpreter, RequestLimits.DEFAULTS, login),
                memory,
                SCRATCH,
                PROCESSES,
                failures::add);
        try {
            tcp = new TcpServer(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), TcpServer.Tls.NONE, limits, services);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Polls often, because these tests have many short waits. */
    static void awaitThat(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(LONG)
                .until(condition);
    }

    NativeClient connect() throws IOException {
        return connect(ClientPackets.LATEST);
    }

    NativeClient connect(ClientPackets packets) throws IOException {
        return NativeClient.connect(tcp.port(), packets, "");
    }

    /** The stored rows' first two columns. */
    List<String> rows() {
        List<String> rows = new ArrayList<>();
        for (Piece piece : stored) {
            for (int row = 0; row < piece.rows().rows(); row++) {
                rows.add(((LongColumn) piece.rows().column("id")).get(row) + " "
                        + ((BytesColumn) piece.rows().column("s")).getString(row));
            }
        }
        return rows;
    }

    /** Throws after a wait unless nobody holds any of the budget's two pools. */
    void checkMemoryIsFree() {
        memory.reserve(MEMORY_BYTES).close();
        try (MemoryBudget.Reservation half = memory.reserve(MEMORY_BYTES / 10)) {
            memory.reserve(MEMORY_BYTES / 10).close();
        }
    }

    @Override
    public void close() {
        tcp.close();
    }

    private Receipt store(Insert insert) {
        List<Piece> pieces = new ArrayList<>();
        try (PieceSpool unused = new PieceSpool(SCRATCH)) {
            insert.readInto(unused, (block, spool) -> pieces.add(block.forGateway()));
        }
        stored.addAll(pieces);
        return insert.receipt(List.of());
    }

    /** It has none of the parts that only DDL and commands need. */
    private Interpreter interpreter() {
        QueryInterpreter queries = new QueryInterpreter(ENGINE, () -> SCHEMA, null, List.of(), Clock.systemUTC());
        ClusterView cluster = (ClusterView) Proxy.newProxyInstance(
                ClusterView.class.getClassLoader(),
                new Class<?>[] {ClusterView.class},
                (view, method, arguments) -> SCHEMA);
        return new Interpreter(
                new StatementValidator(new ClusterNames(ClusterNames.STANDARD, List.of()), 1000),
                cluster,
                null,
                null,
                queries,
                inserts,
                null,
                null,
                new MutationInterpreter(null, queries, null, null, Clock.systemUTC()),
                null,
                memory);
    }
}
