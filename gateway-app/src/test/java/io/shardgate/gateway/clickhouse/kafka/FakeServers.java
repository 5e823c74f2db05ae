package io.shardgate.gateway.clickhouse.kafka;

import static java.util.stream.Collectors.groupingBy;

import io.shardgate.block.Block;
import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.column.LongColumn;
import io.shardgate.compression.Compression;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.format.InputContext;
import io.shardgate.format.RowReader;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.delivery.settling.DedupLog;
import io.shardgate.gateway.clickhouse.delivery.settling.ShardServers;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeMirror;
import io.shardgate.interpreter.Session;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * ClickHouse servers with one plain table each. As in ClickHouse, an insert takes one ID for each partition, made of its
 * token and the partition alone, and the oldest IDs leave the window. A row's partition is its {@code id} divided by 1000.
 */
final class FakeServers implements ShardServers {
    static final int WINDOW = FakeMirror.WINDOW_BLOCKS;

    private final Map<String, Server> servers = new HashMap<>();

    /** What happens to the inserts that reach a server. */
    enum Fault {
        NONE,
        DOWN,
        LOSES_REQUEST,
        LOSES_ANSWER,
        /** The insert waits until the fault ends, and later ones pass. */
        DELAYS_ONE,
        VIEW_FAILS,
        LACKS_A_COLUMN
    }

    static final class Server {
        final List<Long> ids = new ArrayList<>();
        final List<String> tokens = new ArrayList<>();
        Fault fault = Fault.NONE;
        LongPredicate constraint = id -> true;
        boolean isDelaying;

        private final Deque<String> window = new ArrayDeque<>();
        private final Set<Long> sessions = new HashSet<>();
        private long lastBlock;

        /** Takes other writers' inserts. */
        void takeBlocks(int count) {
            for (int i = 0; i < count; i++) {
                log("other " + lastBlock);
            }
        }

        private boolean log(String id) {
            if (window.contains(id)) {
                return false;
            }
            lastBlock++;
            window.addLast(id);
            if (window.size() > WINDOW) {
                window.removeFirst();
            }
            return true;
        }
    }

    Server named(String replica) {
        return servers.computeIfAbsent(replica, name -> new Server());
    }

    /** The first replica of a shard. */
    Server at(int shard) {
        return named(shard + "a");
    }

    @Override
    public Observation observe(Replica replica, TableName table, long session, Session afterwards)
            throws NoResponseException {
        Server server = reach(replica);
        if (afterwards == Session.OPEN) {
            server.sessions.add(session);
        } else {
            server.sessions.remove(session);
        }
        return new Observation(
                Instant.EPOCH.plusSeconds(60),
                Instant.EPOCH,
                List.of(new DedupLog(table, replica.name(), false, WINDOW, Long.MAX_VALUE, server.lastBlock, 0)));
    }

    @Override
    public List<KeeperIds> keeperIds(Replica replica, DedupLog log, Instant since) {
        throw new AssertionError("The table is not Replicated");
    }

    @Override
    public boolean hasLoggedSuccess(Replica replica, String token, Instant since) {
        return false;
    }

    @Override
    public void insert(Replica replica, InsertRequest request, long session)
            throws NoResponseException, ClickHouseException {
        Server server = reach(replica);
        if (server.fault == Fault.DELAYS_ONE) {
            server.fault = Fault.NONE;
            server.isDelaying = true;
            FakeMachine.pauseUntil(() -> !server.isDelaying);
        }
        server.tokens.add(request.queryId());
        List<Long> ids = idsIn(request);
        Map<Long, List<Long>> partitions =
                ids.stream().collect(groupingBy(id -> id / 1000, TreeMap::new, Collectors.toList()));
        if (!server.sessions.contains(session)) {
            throw new ClickHouseException(372, "Session not found");
        } else if (server.fault == Fault.LOSES_REQUEST) {
            throw noAnswer();
        } else if (server.fault == Fault.LACKS_A_COLUMN) {
            throw new ClickHouseException(16, "No such column");
        } else if (!ids.stream().allMatch(server.constraint::test)) {
            throw new ClickHouseException(469, "Constraint is violated");
        } else if (partitions.size() > 100) {
            throw new ClickHouseException(252, "Too many partitions for single INSERT block (more than 100)");
        }
        partitions.forEach((partition, rows) -> {
            if (server.log(request.queryId() + "/" + partition)) {
                server.ids.addAll(rows);
            }
        });
        if (server.fault == Fault.LOSES_ANSWER) {
            throw noAnswer();
        } else if (server.fault == Fault.VIEW_FAILS) {
            throw new ClickHouseException(395, "throwIf: while pushing to view default.totals");
        }
    }

    private Server reach(Replica replica) throws NoResponseException {
        Server server = named(replica.name());
        if (server.fault == Fault.DOWN) {
            throw new NoResponseException(NoResponseException.Kind.UNREACHABLE, "Connection refused", null);
        }
        return server;
    }

    private static NoResponseException noAnswer() {
        return new NoResponseException(NoResponseException.Kind.CUT_OFF, "No answer", null);
    }

    private static List<Long> idsIn(InsertRequest request) {
        try {
            ByteArrayOutputStream sent = new ByteArrayOutputStream();
            request.body().writeTo(sent);
            InputStream body = Compression.BLOCKS.decompress(
                    new ByteArrayInputStream(sent.toByteArray()), new MemoryBudget(1 << 30));
            RowReader reader = InputFormat.named("Native")
                    .open(
                            body,
                            List.of(new Field("id", SimpleType.UINT64)),
                            StatementSettings.DEFAULTS,
                            new InputContext(Instant.EPOCH, null, 1 << 20));
            Block rows = reader.read(1 << 20, 1 << 30).block();
            return IntStream.range(0, rows.rows())
                    .mapToObj(((LongColumn) rows.column("id"))::get)
                    .toList();
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }
}
