package io.shardgate.gateway.clickhouse.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.cluster.ShardSlots;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.routing.ShardRouter;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.quota.InsertQuotas;
import io.shardgate.protocol.Piece;
import io.shardgate.settings.RequestLimits;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.store.Catalog;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A gateway up to its router, in front of fake servers. It keeps the pieces that it would queue. */
final class MirroredGateway {
    final CatalogMirror mirror;
    private final FakeMachine machine;

    MirroredGateway(FakeMachine machine, FakeSystemTables servers, String cluster, Catalog copy) {
        this.machine = machine;
        mirror = new CatalogMirror(servers.urls(), cluster, servers, copy, machine.scheduler(), machine.clock());
        mirror.start();
    }

    MirroredGateway(FakeMachine machine, FakeSystemTables servers) {
        this(machine, servers, "main", machine.newCatalog(Path.of("/gateway")));
    }

    static TableName table(String name) {
        return new TableName("db", name);
    }

    /** Inserts JSON lines, in which single quotes stand for double ones. */
    List<Piece> insert(String table, String lines) {
        return insert(table, "JSONEachRow", lines.replace('\'', '"'), Map.of());
    }

    List<Piece> insert(String table, String format, String rows, Map<String, String> settings) {
        List<Piece> pieces = new ArrayList<>();
        InsertSink sink = insert -> {
            pieces.clear();
            ShardRouter router = new ShardRouter(
                    insert, new ShardSlots(mirror.topology().requireDefinition().weights()));
            try (PieceSpool unused = new PieceSpool(Path.of("unused"))) {
                insert.readInto(unused, (block, spool) -> router.route(block, (piece, shard) -> pieces.add(piece)));
            }
            return insert.receipt(List.of());
        };
        byte[] body = rows.getBytes(UTF_8);
        new InsertService(
                        mirror,
                        sink,
                        new MemoryBudget(1L << 30),
                        RequestLimits.DEFAULTS,
                        new SimpleMeterRegistry(),
                        machine.clock(),
                        new InsertQuotas(new SimpleMeterRegistry()),
                        null)
                .fromBody(
                        new InsertRequest(table(table), List.of(), StatementSettings.DEFAULTS.with(settings), false),
                        InputFormat.named(format),
                        new InsertBody(new ByteArrayInputStream(body), body.length, null));
        return pieces;
    }

    /** The columns of the insert's only piece. A mask shows as its column's name after a question mark. */
    List<String> columnsSent(String table, String lines) {
        List<Piece> pieces = insert(table, lines);
        assertThat(pieces).hasSize(1);
        return pieces.get(0).rows().fields().stream()
                .map(field -> field.name().replace('\0', '?'))
                .toList();
    }

    String refusalOf(String table, String lines) {
        return assertThrows(ShardgateException.class, () -> insert(table, lines))
                .message();
    }
}
