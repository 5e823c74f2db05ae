package io.shardgate.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import io.shardgate.testkit.tcp.WireBytes;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TcpQueryTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @ParameterizedTest
    @ValueSource(ints = {54032, 54380, 54412, 54429, 54453, 54460})
    void everyRevisionHasSettingsAndResults(int revision) throws IOException {
        try (NativeClient client = server.connect(new ClientPackets(revision, ClientPackets.Method.NONE))) {
            Answer answer = client.query(
                    "SELECT number, 'x' AS s FROM numbers(5)",
                    Map.of(
                            "limit",
                            "2",
                            "result_overflow_mode",
                            "break",
                            "input_format_allow_errors_ratio",
                            "0.5",
                            "max_threads",
                            "300"));

            assertThat(answer.columns()).containsExactly("number UInt64", "s String");
            assertThat(answer.rows()).containsExactly("0\tx", "1\tx");
            assertThat(answer.packets()).containsSubsequence("Data", "Data", "ProfileInfo", "Progress", "EndOfStream");
            assertThat(client.send(ClientPackets.PING).readUntil("Pong").packets())
                    .containsExactly("Pong");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LZ4", "ZSTD"})
    void resultsAreCompressedAsTheClientAsks(ClientPackets.Method method) throws IOException {
        try (NativeClient client = server.connect(new ClientPackets(54460, method))) {
            assertThat(client.query(
                                    "SELECT number FROM numbers(10000)",
                                    Map.of("network_compression_method", method.name()))
                            .rows())
                    .hasSize(10_000)
                    .endsWith("9999");
        }
    }

    @Test
    void anOldClientIsToldTypesThatItKnows() throws IOException {
        try (NativeClient client = server.connect(new ClientPackets(54226, ClientPackets.Method.NONE))) {
            assertThat(client.beginInsert("INSERT INTO t (lc, d) VALUES", Map.of())
                            .columns())
                    .containsExactly("lc String", "d DateTime");
        }
    }

    @Test
    void parametersStayText() throws IOException {
        try (NativeClient client = server.connect()) {
            assertThat(client.query("SELECT {s:String}, {n:UInt8}", Map.of("param_s", "'); \\\\é", "param_n", "7"))
                            .rows())
                    .containsExactly("'); \\é\t7");
        }
    }

    @Test
    void setAndUseLastForTheirConnectionAndAQuerysSettingsForItself() throws IOException {
        try (NativeClient client = server.connect();
                NativeClient other = server.connect()) {
            client.query("SET limit = 2, param_p = 'kept'").orThrow();
            client.query("USE system").orThrow();
            String sql = "SELECT currentDatabase(), {p:String} FROM numbers(3)";

            assertThat(client.query(sql, Map.of("limit", "1", "param_p", "own")).rows())
                    .containsExactly("system\town");
            assertThat(client.query(sql).rows()).containsExactly("system\tkept", "system\tkept");
            assertThat(other.query(sql, Map.of("param_p", "")).rows())
                    .hasSize(3)
                    .containsOnly("default\t");
        }
    }

    @Test
    void aScriptSeesTheValueThatItHasJustGivenToAParameter() throws IOException {
        try (NativeClient client = server.connect()) {
            client.query("SET param_p = 'old'").orThrow();
            String sql = "SET param_p = 'new'; SELECT {p:String}";

            assertThat(client.query(sql).rows()).containsExactly("new");
            assertThat(client.query(sql, Map.of("param_p", "own")).rows()).containsExactly("own");
        }
    }

    @Test
    void theConnectionOutlivesAStatementThatFails() throws IOException {
        try (NativeClient client = server.connect()) {
            assertThat(client.query("SELEC 1").code()).isEqualTo(62);
            assertThat(client.query("SELECT 1; SELECT 2").text()).contains("has one result");
            assertThat(client.query("SELECT 1", Map.of("max_threds", "1")).code())
                    .isEqualTo(115);
            assertThat(client.query("SELECT throwIf(number = 70000) FROM numbers(70001)")
                            .packets())
                    .doesNotContain("Data")
                    .endsWith("Exception");
            assertThat(client.query("SELECT 1").rows()).containsExactly("1");
            assertThat(server.failures).hasSize(4);
        }
    }

    @Test
    void aLongQuerySendsProgressAndEndsWhenItIsCancelledOrItsClientLeaves() throws IOException {
        byte[] endless = ClientPackets.LATEST.query("SELECT sum(number) FROM numbers(1000000000000000)", Map.of());
        try (NativeClient client = server.connect()) {
            client.send(endless).readUntil("Progress").orThrow();
            assertThat(client.send(ClientPackets.CANCEL)
                            .readUntil("EndOfStream")
                            .packets())
                    .doesNotContain("Data")
                    .endsWith("EndOfStream");

            assertThat(client.send(endless).readUntil("Progress").packets()).containsExactly("Progress");
        }
        TestServer.awaitThat(() -> server.tcp.queries() == 0);
    }

    @Test
    void aClientThatClosesOnlyItsOwnSideDoesNotTakeACutResultForTheWhole() throws IOException {
        try (NativeClient client = server.connect()) {
            client.send(client.packets().query("SELECT sum(number) FROM numbers(1000000000000000)", Map.of()));

            assertThat(client.endOutput().readUntil("EndOfStream").code()).isEqualTo(394);
        }
    }

    @Test
    void aScriptsResultIsWholeOrFailsIfTheClientClosesItsSideWhileItIsSent() throws IOException {
        String sql = "USE default; SELECT repeat('x', 50) FROM numbers(500000)";
        try (NativeClient client = server.connect()) {
            client.send(client.packets().query(sql, Map.of())).readUntil("Data").orThrow();
            Answer rest = client.endOutput().readUntil("EndOfStream");

            if (rest.code() == 0) {
                assertThat(rest.rows().size()).isEqualTo(500_000);
            } else {
                assertThat(rest.code()).isEqualTo(394);
            }
        }
    }

    @Test
    void aCancelledInsertFromAQueryIsNotAcknowledged() throws IOException {
        try (NativeClient client = server.connect()) {
            client.send(client.packets()
                    .query("INSERT INTO t (id) SELECT sum(number) FROM numbers(1000000000000000)", Map.of()));

            assertThat(client.send(ClientPackets.CANCEL)
                            .readUntil("EndOfStream")
                            .code())
                    .isEqualTo(394);
            assertThat(server.stored).isEmpty();
        }
    }

    @Test
    void aClickHouseServerIsToldThatItsTableHasNoDelay() throws IOException {
        try (NativeClient client = server.connect()) {
            client.send(new WireBytes().numbers(5, 1).strings("default", "t").toBytes());

            assertThat(client.readUntil("TablesStatus").rows()).containsExactly("default\tt\t0");
        }
    }
}
