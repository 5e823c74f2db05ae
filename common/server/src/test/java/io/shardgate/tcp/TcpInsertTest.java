package io.shardgate.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Timer;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.hash.CityHash;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertRequest;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import io.shardgate.testkit.tcp.WireBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TcpInsertTest {
    private static final String INSERT = "INSERT INTO t (id) VALUES";

    @AutoClose
    private final TestServer server = new TestServer();

    @ParameterizedTest
    @EnumSource
    void blocksAreStoredOnlyAfterTheEmptyOne(ClientPackets.Method method) throws IOException {
        ClientPackets packets = new ClientPackets(54460, method);
        try (NativeClient client = server.connect(packets)) {
            assertThat(client.beginInsert(INSERT, Map.of()).columns()).containsExactly("id UInt64");
            client.send(ids(packets, 1, 3)).readUntil("ProfileEvents").orThrow();
            client.send(ids(packets, 3, 4)).readUntil("ProfileEvents").orThrow();
            assertThat(server.stored).isEmpty();

            Answer answer = client.send(packets.endOfData()).readUntil("EndOfStream");

            assertThat(answer.packets()).containsExactly("ProfileEvents", "Progress", "EndOfStream");
            assertThat(answer.writtenRows()).isEqualTo(3);
            assertThat(server.rows()).containsExactly("1 it's 1", "2 it's 2", "3 it's 3");
        }
    }

    @Test
    void anOldClientGetsNothingButTheEndOfItsInsert() throws IOException {
        try (NativeClient client = server.connect(new ClientPackets(54380, ClientPackets.Method.LZ4))) {
            assertThat(client.insert(INSERT, Map.of(), ids(client.packets(), 1, 2))
                            .packets())
                    .containsExactly("EndOfStream");
        }
    }

    @Test
    void rowsMayBeInTheQuerysText() throws IOException {
        try (NativeClient client = server.connect()) {
            client.query("INSERT INTO t (id, s) VALUES (1, {s:String})", Map.of("param_s", "a"))
                    .orThrow();
            client.query("INSERT INTO t (s, id) FORMAT TSV\n\t2").orThrow();
            client.insert("INSERT INTO t (id) FORMAT Avro\n", Map.of(), ids(client.packets(), 3, 4))
                    .orThrow();

            assertThat(server.rows()).containsExactly("1 a", "2 ", "3 it's 3");
        }
    }

    @Test
    void anOldClientsRowsComeInBlocksEvenIfTheyAreInTheTextToo() throws IOException {
        try (NativeClient client = server.connect(new ClientPackets(54412, ClientPackets.Method.NONE))) {
            client.insert(INSERT + " (1), (2)\n", Map.of(), ids(client.packets(), 1, 3))
                    .orThrow();

            assertThat(server.rows()).containsExactly("1 it's 1", "2 it's 2");
        }
    }

    @Test
    void aClientThatParsesRowsItselfIsToldTheDefaults() throws IOException {
        try (NativeClient client = server.connect()) {
            assertThat(client.beginInsert("INSERT INTO t FORMAT JSONEachRow", Map.of())
                            .text())
                    .startsWith("columns format version: 1\n5 columns:\n`id` UInt64\n")
                    .contains("`s` String\tDEFAULT\tconcat(\\'it\\\\\\'s \\', toString(id))\n");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a token"})
    void aRetryHasTheSameIdentityInAnyProtocolHoweverItsBlocksAreCut(String token) throws IOException {
        Map<String, String> settings = Map.of(
                "insert_deduplication_token",
                token,
                "max_insert_block_size",
                "1500",
                "min_insert_block_size_rows",
                "1500");
        byte[] text = LongStream.range(0, 4000)
                .mapToObj(id -> "{\"id\":" + id + "}")
                .collect(joining())
                .getBytes(UTF_8);
        server.inserts.fromBody(
                new InsertRequest(
                        new TableName("default", "t"), List.of(), StatementSettings.DEFAULTS.with(settings), false),
                InputFormat.JSON_EACH_ROW,
                new InsertBody(new ByteArrayInputStream(text), text.length, null));
        try (NativeClient client = server.connect()) {
            ClientPackets packets = client.packets();
            client.insert(INSERT, settings, ids(packets, 0, 4000)).orThrow();
            client.insert(
                            INSERT,
                            settings,
                            ids(packets, 0, 1),
                            ids(packets, 1, 1),
                            ids(packets, 1, 2700),
                            ids(packets, 2700, 4000))
                    .orThrow();
        }

        List<BlockIdentity> identities =
                server.stored.stream().map(Piece::identity).toList();
        assertThat(identities.subList(0, 3))
                .doesNotHaveDuplicates()
                .isEqualTo(identities.subList(3, 6))
                .isEqualTo(identities.subList(6, 9));
    }

    @Test
    void aRefusedInsertStoresNothingIsCountedAndKeepsItsConnection() throws IOException {
        try (NativeClient client = server.connect()) {
            byte[] bad = client.packets().rows(List.of("id String"), List.of(List.of("x")));

            assertThat(client.insert(INSERT, Map.of(), ids(client.packets(), 1, 3), bad)
                            .text())
                    .contains("Row 3, column id");
            assertThat(client.insert("INSERT INTO missing VALUES", Map.of()).code())
                    .isEqualTo(60);
            assertThat(client.insert(INSERT, Map.of("readonly", "1")).code()).isEqualTo(164);
            client.beginInsert(INSERT, Map.of());
            assertThat(client.send(ids(client.packets(), 1, 3))
                            .send(ClientPackets.CANCEL)
                            .readUntil("EndOfStream")
                            .code())
                    .isEqualTo(394);

            assertThat(client.send(ClientPackets.PING).readUntil("Pong").packets())
                    .containsExactly("Pong");
            assertThat(server.stored).isEmpty();
            assertThat(server.meters.get("shardgate.inserts").tag("outcome", "refused").timers().stream()
                            .mapToLong(Timer::count)
                            .sum())
                    .isEqualTo(2);
        }
    }

    @Test
    void aClientThatStallsInACompressedBlockHoldsNoMemoryAndStoresNothing() throws IOException {
        // One compressed block of 1 MB, which is enough to need a reservation, and then the start of another.
        ClientPackets packets = new ClientPackets(54460, ClientPackets.Method.LZ4);
        byte[] plain = Arrays.copyOf(
                new WireBytes()
                        .numbers(0, 1, 200_000)
                        .strings("id", "UInt64")
                        .numbers(0)
                        .toBytes(),
                1 << 20);
        byte[] body = new WireBytes()
                .numbers(2)
                .fixed(plain.length + 9L, 4)
                .fixed(plain.length, 4)
                .raw(plain)
                .toBytes();
        CityHash.Checksum checksum = CityHash.hash128(body, 0, body.length);
        byte[] frame = new WireBytes()
                .fixed(checksum.low(), 8)
                .fixed(checksum.high(), 8)
                .raw(body)
                .toBytes();
        try (NativeClient client = server.connect(packets)) {
            client.beginInsert(INSERT, Map.of());
            client.send(new WireBytes()
                    .numbers(2)
                    .strings("")
                    .raw(frame)
                    .raw(Arrays.copyOf(frame, 500_000))
                    .toBytes());

            server.checkMemoryIsFree();
            assertThat(server.tcp.queries()).isOne();
        }
        TestServer.awaitThat(() -> server.tcp.connections() == 0);
        assertThat(server.failures).map(ShardgateException::code).containsExactly(ErrorCode.CANNOT_READ_ALL_DATA);
        assertThat(server.stored).isEmpty();
    }

    @Test
    void aClickHouseServersSendIsNotRefusedForSettingsThatCannotChangeItsRows() throws IOException {
        byte[] query = ClientPackets.LATEST.query(INSERT, Map.of("compatibility", "24.8", "flatten_nested", "0"));
        try (NativeClient client = server.connect()) {
            assertThat(client.send(query).readUntil("Data").code()).isEqualTo(48);

            // After the packet's type and the empty ID comes the kind of the query.
            query[2] = 2;
            assertThat(client.send(query).readUntil("Data").columns()).containsExactly("id UInt64");
        }
    }

    private static byte[] ids(ClientPackets packets, long from, long to) {
        return packets.rows(
                List.of("id UInt64"),
                LongStream.range(from, to).mapToObj(List::of).toList());
    }
}
