package io.shardgate.e2e.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.AddedColumnPadding;
import io.shardgate.block.InputBlock;
import io.shardgate.block.OmissionMasks;
import io.shardgate.client.HttpConnections;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.config.TlsContexts;
import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.format.InputContext;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.HttpClickHouseClient;
import io.shardgate.gateway.clickhouse.encoding.EncodedInsert;
import io.shardgate.gateway.clickhouse.encoding.InsertEncoder;
import io.shardgate.gateway.clickhouse.mirror.CatalogMirror;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.store.H2Catalog;
import io.shardgate.type.Field;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;

/** ClickHouse takes each kind of body as one block, drops its resend, and never converts its values. */
@Tag("slow")
class EncodedInsertsTest {
    private static final int ROWS = 70_000;

    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    private final ThreadPoolScheduler scheduler = new ThreadPoolScheduler("encoded-inserts");
    private final HttpConnections connections =
            new HttpConnections(TlsContexts.of(new DefaultSslBundleRegistry(), null), scheduler);
    private final ClickHouseClient client = new HttpClickHouseClient(connections, "default", "");

    @AfterEach
    void close() throws IOException {
        connections.close();
        scheduler.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void piecesWithDifferentColumnsAndOmissionsAreOneBlock(boolean hasFormatWithDefaults, @TempDir Path folder)
            throws Exception {
        Producer server = cluster.shard(1);
        server.run("""
                CREATE TABLE t (id UInt32, text LowCardinality(String) DEFAULT toString(id), list Array(UInt32) DEFAULT [id],
                    `n.a` Array(UInt8), `n.b` Array(UInt8), stamp SimpleAggregateFunction(max, UInt32) MATERIALIZED 7)
                ENGINE = MergeTree ORDER BY tuple() SETTINGS\s""" + ClickHouseCluster.WINDOW);
        server.run("SYSTEM STOP MERGES t");
        ServerCatalog catalog = read(folder, hasFormatWithDefaults);
        List<Piece> pieces = List.of(
                piece(0, ROWS, Map.of("text LowCardinality(String)", row -> row % 2 == 0 ? null : "'given'")),
                piece(
                        ROWS,
                        4,
                        Map.of(
                                "list Array(UInt32)",
                                row -> row % 2 == 0 ? null : "[]",
                                "n.a Array(UInt8)",
                                row -> "[1]")),
                piece(ROWS + 4, 1, Map.of("n.b Array(UInt8)", row -> "[2,3]", "stamp UInt32", row -> "9")));
        EncodedInsert insert = InsertEncoder.encode(pieces, catalog);
        assertThat(insert.statement().endsWith("Native")).isNotEqualTo(hasFormatWithDefaults);

        for (int send = 0; send < 2; send++) {
            client.insert(cluster.server(1).url(), insert.request(cluster.database(), catalog), () -> false);
        }
        assertThat(
                        server.run(
                                "SELECT count(), uniqExact(_part), countIf(id != _part_offset), countIf(text = 'given') FROM t"))
                .isEqualTo("70005\t1\t0\t35000");
        assertThat(server.run("SELECT *, stamp FROM t WHERE id IN (0, 1, 70000, 70001, 70004) ORDER BY id"))
                .isEqualTo("""
                        0\t0\t[0]\t[]\t[]\t7
                        1\tgiven\t[1]\t[]\t[]\t7
                        70000\t70000\t[70000]\t[1]\t[0]\t7
                        70001\t70001\t[]\t[1]\t[0]\t7
                        70004\t70004\t[70004]\t[0,0]\t[2,3]\t9""");

        server.run("TRUNCATE TABLE t");
        server.run("ALTER TABLE t MODIFY COLUMN id UInt8");
        assertThatThrownBy(() -> client.insert(cluster.server(1).url(), insert.request("later", catalog), () -> false))
                .isInstanceOf(ClickHouseException.class);
        assertThat(server.count("t")).isZero();
    }

    private ServerCatalog read(Path folder, boolean withFormats) throws IOException {
        try (H2Catalog copy = new H2Catalog(folder.resolve("catalog"), folder.resolve("damaged"));
                CatalogMirror mirror = new CatalogMirror(
                        List.of(cluster.server(1).url()), "", client, copy, scheduler, Clock.systemUTC())) {
            mirror.start();
            ServerCatalog real =
                    mirror.serverOf(mirror.topology().replicas().get(0)).orElseThrow();
            return new ServerCatalog(
                    real.version(),
                    real.timeZone(),
                    real.settings(),
                    withFormats ? real.formats() : Set.of(),
                    real.clusters(),
                    real.tables());
        }
    }

    /** @param columns for each name and type, each row's value as a literal, or null if the row omits it */
    private Piece piece(int firstId, int rows, Map<String, IntFunction<String>> columns) {
        Map<String, IntFunction<String>> all = new TreeMap<>(columns);
        all.put("id UInt32", row -> Integer.toString(firstId + row));
        List<Field> fields = all.keySet().stream()
                .map(column -> column.split(" ", 2))
                .map(column -> new Field(column[0], SqlParser.type(column[1])))
                .toList();
        byte[] values = IntStream.range(0, rows)
                .mapToObj(row -> all.values().stream()
                        .map(value -> Objects.toString(value.apply(row), "NULL"))
                        .collect(joining(",", "(", ")")))
                .collect(joining(","))
                .getBytes(UTF_8);
        InputBlock input = InputFormat.named("Values")
                .open(
                        new ByteArrayInputStream(values),
                        fields,
                        StatementSettings.DEFAULTS,
                        new InputContext(Instant.EPOCH, null, 1000))
                .read(rows, Integer.MAX_VALUE, AddedColumnPadding.NONE);
        return new Piece(
                new UUID(0, firstId),
                0,
                new TableName(cluster.database(), "t"),
                1,
                Instant.EPOCH,
                new BlockIdentity(BlockIdentity.Kind.NONE, Hash128.ZERO, 0, Set.of()),
                PiecePlacement.FIXED,
                Map.of(),
                OmissionMasks.attach(input),
                Piece.NO_OFFSETS);
    }
}
