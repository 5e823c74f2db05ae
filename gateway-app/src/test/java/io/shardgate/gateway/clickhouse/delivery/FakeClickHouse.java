package io.shardgate.gateway.clickhouse.delivery;

import io.shardgate.block.Block;
import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.Deadline;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.delivery.seal.SealedRows;
import io.shardgate.gateway.clickhouse.delivery.settling.DedupLog;
import io.shardgate.gateway.clickhouse.delivery.settling.ShardServers;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.interpreter.Session;
import io.shardgate.sql.ast.TableName;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Servers with one table and one view, each with a dedup window. As in ClickHouse 26.7, the table commits before the
 * view, an insert takes an ID for each partition, a duplicate uses up a block number, and the oldest IDs leave first. A
 * row's partition is its {@code id} divided by 1000.
 */
final class FakeClickHouse implements ShardServers {
    static final TableName TABLE = new TableName("default", "events_local");
    private static final TableName VIEW = new TableName("default", "totals");

    /** What happens to the next insert. */
    Supplier<Mishap> mishaps = () -> Mishap.NONE;

    LongPredicate constraint = id -> true;
    LongPredicate viewAccepts = id -> true;
    boolean hasQueryLog;
    final Set<String> down = new HashSet<>();
    final List<String> tokens = new ArrayList<>();
    int observations;

    private final Map<String, Server> servers = new HashMap<>();
    private final Deque<Runnable> delayed = new ArrayDeque<>();
    private final int window;
    private final boolean isReplicated;

    /** An insert either meets one of the constants, or is answered with an error before it writes. */
    record Mishap(String name, int code) {
        static final Mishap NONE = new Mishap("none", 0);
        static final Mishap LOST_REQUEST = new Mishap("lost request", 0);
        static final Mishap LOST_REPLY = new Mishap("lost reply", 0);
        static final Mishap DELAYED = new Mishap("delayed", 0);
        static final Mishap CRASH_BEFORE_VIEW = new Mishap("crash before the view", 0);
        static final Mishap CRASH_BEFORE_RENAME = new Mishap("crash between the ID and the part", 0);

        static final Mishap CRASH_BEFORE_VIEWS_RENAME = new Mishap("the same in the view", 0);

        static Mishap error(int code) {
            return new Mishap("error", code);
        }
    }

    final class Table {
        final List<Long> rows = new ArrayList<>();
        private final Map<String, Instant> ids = new LinkedHashMap<>();
        private int generation;
        private long nextBlock = 1;
        private long lastBlock;
        private long lastBlockBeforeStart;
        private Instant startedAt = Instant.EPOCH;

        /** Takes other writers' inserts. */
        void takeBlocks(int count) {
            for (int i = 0; i < count; i++) {
                commit("other " + nextBlock + " " + FakeMachine.millis(), List.of());
            }
        }

        void truncate() {
            rows.clear();
            ids.clear();
            lastBlock = 0;
        }

        void recreate() {
            truncate();
            generation++;
            nextBlock = 1;
        }

        private void commit(String id, List<Long> part) {
            long block = nextBlock++;
            if (ids.putIfAbsent(id, now()) == null) {
                lastBlock = block;
                rows.addAll(part);
            }
            if (ids.size() > window) {
                ids.remove(ids.keySet().iterator().next());
            }
        }
    }

    record Server(Table table, Table view, Map<Long, Deadline> sessions, List<String> started, Set<String> finished) {
        void restart() {
            sessions.clear();
            for (Table each : List.of(table, view)) {
                each.nextBlock = each.lastBlock + 1;
                each.lastBlockBeforeStart = each.lastBlock;
                each.startedAt = now();
            }
        }
    }

    FakeClickHouse(int window, boolean isReplicated) {
        this.window = window;
        this.isReplicated = isReplicated;
    }

    /** @param replica its shard's number and a letter */
    Server server(String replica) {
        if (!servers.containsKey(replica)) {
            Server first = isReplicated && !replica.endsWith("a") ? server(replica.charAt(0) + "a") : null;
            servers.put(
                    replica,
                    new Server(
                            first == null ? new Table() : first.table(),
                            first == null ? new Table() : first.view(),
                            new HashMap<>(),
                            new ArrayList<>(),
                            new HashSet<>()));
        }
        return servers.get(replica);
    }

    void next(Mishap... script) {
        Deque<Mishap> left = new ArrayDeque<>(List.of(script));
        mishaps = () -> left.isEmpty() ? Mishap.NONE : left.remove();
    }

    /** Lets the delayed inserts arrive. */
    void deliverDelayed() {
        while (!delayed.isEmpty()) {
            delayed.remove().run();
        }
    }

    @Override
    public Observation observe(Replica replica, TableName table, long session, Session afterwards)
            throws NoResponseException {
        Server server = reach(replica);
        observations++;
        server.sessions().put(session, Deadline.after(afterwards == Session.OPEN ? SESSION_TIMEOUT : Duration.ZERO));
        return new Observation(
                now(),
                server.table().startedAt,
                List.of(logOf(TABLE, server.table(), replica), logOf(VIEW, server.view(), replica)));
    }

    @Override
    public List<KeeperIds> keeperIds(Replica replica, DedupLog log, Instant since) throws NoResponseException {
        Server server = reach(replica);
        Collection<Instant> times = (log.table().equals(TABLE) ? server.table() : server.view()).ids.values();
        return times.isEmpty()
                ? List.of()
                : List.of(new KeeperIds(
                        Collections.min(times),
                        Collections.max(times),
                        times.stream().filter(time -> !time.isBefore(since)).count()));
    }

    @Override
    public boolean hasLoggedSuccess(Replica replica, String token, Instant since) throws NoResponseException {
        Server server = reach(replica);
        return hasQueryLog && server.finished().contains(token) && Collections.frequency(server.started(), token) == 1;
    }

    @Override
    public void insert(Replica replica, InsertRequest request, long session)
            throws NoResponseException, ClickHouseException {
        Server server = reach(replica);
        String token = request.queryId();
        List<Long> rows = rowsIn(request);
        tokens.add(token);
        Mishap mishap = mishaps.get();
        if (mishap.code() != 0) {
            throw new ClickHouseException(mishap.code(), "Staged error");
        } else if (mishap.equals(Mishap.DELAYED)) {
            delayed.add(() -> {
                try {
                    run(server, token, rows, session, Mishap.NONE);
                } catch (ClickHouseException unheard) {
                    // Nobody waits for this answer any more.
                }
            });
        } else if (!mishap.equals(Mishap.LOST_REQUEST)) {
            run(server, token, rows, session, mishap);
        }
        FakeMachine.pause(3);
        if (!mishap.equals(Mishap.NONE)) {
            throw new NoResponseException(NoResponseException.Kind.CUT_OFF, "No answer: " + mishap.name(), null);
        }
    }

    private void run(Server server, String token, List<Long> rows, long session, Mishap mishap)
            throws ClickHouseException {
        if (!server.sessions().containsKey(session)
                || server.sessions().get(session).hasPassed()) {
            throw new ClickHouseException(372, "Session not found");
        }
        server.started().add(token);
        Map<Long, List<Long>> partitions =
                rows.stream().collect(Collectors.groupingBy(id -> id / 1000, TreeMap::new, Collectors.toList()));
        if (!rows.stream().allMatch(constraint::test)) {
            throw new ClickHouseException(469, "Constraint is violated");
        } else if (partitions.size() > 100) {
            throw new ClickHouseException(252, "Too many partitions for single INSERT block (more than 100)");
        } else if (mishap.equals(Mishap.CRASH_BEFORE_RENAME)) {
            server.table().ids.put(token + "/" + partitions.keySet().iterator().next(), now());
            server.restart();
            return;
        }
        partitions.forEach((partition, part) -> server.table().commit(token + "/" + partition, part));
        if (mishap.equals(Mishap.CRASH_BEFORE_VIEWS_RENAME)) {
            server.view().ids.put(token, now());
            server.restart();
        } else if (mishap.equals(Mishap.CRASH_BEFORE_VIEW)) {
            server.restart();
        } else if (!rows.stream().allMatch(viewAccepts::test)) {
            throw new ClickHouseException(395, "throwIf: while pushing to view default.totals");
        } else {
            server.view().commit(token, rows);
            server.finished().add(token);
        }
    }

    private DedupLog logOf(TableName name, Table table, Replica replica) {
        String identity = name + "/" + (isReplicated ? replica.shard() : replica.name() + "/" + table.generation);
        return new DedupLog(
                name,
                identity,
                isReplicated,
                window,
                3600,
                isReplicated ? 0 : table.lastBlock,
                table.lastBlockBeforeStart);
    }

    private Server reach(Replica replica) throws NoResponseException {
        FakeMachine.pause(1);
        if (down.contains(replica.name())) {
            throw new NoResponseException(NoResponseException.Kind.UNREACHABLE, "Connection refused", null);
        }
        return server(replica.name());
    }

    private static Instant now() {
        return Instant.ofEpochSecond(1_000_000 + FakeMachine.millis() / 1000);
    }

    static List<Long> idsIn(Block rows) {
        return IntStream.range(0, rows.rows())
                .mapToObj(((LongColumn) rows.column("id"))::get)
                .toList();
    }

    private static List<Long> rowsIn(InsertRequest request) {
        try {
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            request.body().writeTo(body);
            return idsIn(SealedRows.of(request.statement(), Map.of("id", "UInt64"), body.toByteArray()));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }
}
