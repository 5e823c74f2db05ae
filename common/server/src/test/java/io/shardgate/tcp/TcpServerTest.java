package io.shardgate.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import io.shardgate.testkit.tcp.WireBytes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TcpServerTest {
    private static final String INSERT = "INSERT INTO t (id) VALUES";
    private static final Duration SHORT = Duration.ofMillis(1);
    private static final Duration LONG = TestServer.LONG;

    @Test
    void aThousandIdleConnectionsHoldUpNobody() throws IOException {
        List<NativeClient> idle = new ArrayList<>();
        try (TestServer server = new TestServer(new TcpLimits(1001, 1, 1 << 20, LONG, LONG, LONG))) {
            while (idle.size() < 1000) {
                idle.add(server.connect());
            }
            try (NativeClient client = server.connect();
                    NativeClient oneTooMany = new NativeClient(server.tcp.port(), ClientPackets.LATEST)) {
                client.query(INSERT + " (1)").orThrow();

                assertThat(server.rows()).hasSize(1);
                assertThat(oneTooMany.hello("", "default", "").text()).contains("shardgate.tcp.max-connections");
            }
        } finally {
            for (NativeClient client : idle) {
                client.close();
            }
        }
    }

    @Test
    void aQueryPastTheLimitIsToldToRetry() throws IOException {
        try (TestServer server = new TestServer(new TcpLimits(10, 1, 1 << 20, LONG, LONG, LONG));
                NativeClient stalled = server.connect();
                NativeClient other = server.connect()) {
            stalled.beginInsert(INSERT, Map.of()).orThrow();

            assertThat(other.query("SELECT 1").code()).isEqualTo(202);
        }
    }

    @Test
    void aClientThatIsSilentForTooLongIsCutOff() throws IOException {
        try (TestServer noHello = new TestServer(new TcpLimits(10, 1, 1 << 20, SHORT, LONG, LONG));
                TestServer noQuery = new TestServer(new TcpLimits(10, 1, 1 << 20, LONG, LONG, SHORT));
                NativeClient silent = new NativeClient(noHello.tcp.port(), ClientPackets.LATEST);
                NativeClient idle = noQuery.connect()) {
            assertThat(silent.isClosedByServer()).isTrue();
            assertThat(idle.isClosedByServer()).isTrue();
        }
    }

    @Test
    void anInsertThatStallsIsCutOffAndStoresNothing() throws IOException {
        try (TestServer server = new TestServer(new TcpLimits(10, 1, 1 << 20, LONG, Duration.ofSeconds(1), LONG));
                NativeClient stalled = server.connect()) {
            stalled.send(new WireBytes()
                    .raw(stalled.packets().query(INSERT, Map.of()))
                    .raw(stalled.packets().rows(List.of("id UInt64"), List.of(List.of(1))))
                    .toBytes());

            assertThat(stalled.readUntil("EndOfStream").packets()).doesNotContain("EndOfStream");
            TestServer.awaitThat(() -> server.tcp.connections() == 0);
            assertThat(server.tcp.queries()).isZero();
            assertThat(server.stored).isEmpty();
        }
    }

    @Test
    void drainingClosesIdleConnectionsAndAnswersTheInsertUnderWay() throws IOException {
        try (TestServer server = new TestServer();
                NativeClient idle = server.connect();
                NativeClient busy = server.connect()) {
            idle.send(ClientPackets.PING).readUntil("Pong");
            busy.beginInsert(INSERT, Map.of()).orThrow();
            CompletableFuture<Boolean> drained = new CompletableFuture<>();

            server.tcp.drain(() -> drained.complete(true));

            assertThat(idle.isClosedByServer()).isTrue();
            assertThat(drained).isNotDone();
            busy.send(busy.packets().rows(List.of("id UInt64"), List.of(List.of(1))))
                    .send(busy.packets().endOfData());
            assertThat(busy.readUntil("EndOfStream").writtenRows()).isOne();
            assertThat(busy.isClosedByServer()).isTrue();
            assertThat(drained).succeedsWithin(LONG);
            assertThat(server.tcp.hasFailed()).isFalse();
        }
    }
}
