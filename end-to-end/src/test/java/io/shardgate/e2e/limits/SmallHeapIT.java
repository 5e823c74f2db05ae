package io.shardgate.e2e.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterators;
import com.google.common.io.Closer;
import io.shardgate.compression.Compression;
import io.shardgate.e2e.fixture.AppProcess;
import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.SqlClient;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a gateway with 512 MiB of heap is sent, it serves or refuses it, and takes the next insert. */
class SmallHeapIT {
    private static final int MIB = 1 << 20;
    private static final int ROW_BYTES = 256;
    private static final int ROWS_PER_MIB = MIB / ROW_BYTES;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @TempDir
    private Path folder;

    private AppProcess process;
    private EventsTable events;

    @BeforeEach
    void start() throws IOException {
        process = new AppProcess(folder, cluster.local().zooKeeper().address(), "512m");
        URI url = process.awaitReady();
        events = EventsTable.create(new Producer(() -> url, cluster.database(), Map.of()), "id UInt64, text String");
    }

    @AfterEach
    void theNextInsertWorks() throws IOException {
        try (AppProcess running = process) {
            assertThat(running.log()).doesNotContain("OutOfMemoryError");
            events.gateway().inForeground().run("INSERT INTO events VALUES (0, 'next')");
            assertThat(events.gateway().count("events WHERE id = 0 AND text = 'next'"))
                    .isEqualTo(1);
        }
    }

    @Test
    void storesOneInsertOf900MiB() {
        HttpResponse<String> reply = events.send(insert("JSONEachRow").POST(rows(0, 900)));

        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        long rows = 900L * ROWS_PER_MIB;
        assertThat(afterDelivery("count(), sum(id)")).isEqualTo(rows + "\t" + rows * (rows - 1) / 2);
    }

    @Test
    void servesOrRefusesEachOf64ConcurrentInsertsOf100MiB() {
        long served = servedOf(64, each -> insert("JSONEachRow").POST(rows(100 * each, 100)));

        assertThat(afterDelivery("count()")).isEqualTo(Long.toString(served * 100 * ROWS_PER_MIB));
    }

    @Test
    void refusesWhatIsPastALimit() throws IOException {
        for (Compression compression : List.of(Compression.GZIP, Compression.ZSTD)) {
            assertRefused(sendTenGiB(compression, "1,a\n"), 413, 290);
            assertRefused(sendTenGiB(compression, "wide"), 413, 290);
        }
        String deep = "[".repeat(100_000) + "]".repeat(100_000);
        for (String field : List.of("text", "unknown")) {
            BodyPublisher row = BodyPublishers.ofString("{\"id\":1,\"" + field + "\":" + deep + "}");
            assertRefused(events.send(insert("JSONEachRow").POST(row)), 400, 306);
        }
        // One column and 2^31 rows, then the column's name and type, and its first value.
        byte[] block = "\1\200\200\200\200\10\2id\6UInt64\1\0\0\0\0\0\0\0".getBytes(StandardCharsets.ISO_8859_1);
        assertRefused(events.send(insert("Native").POST(BodyPublishers.ofByteArray(block))), 413, 290);

        assertThat(afterDelivery("count()")).isEqualTo("0");
    }

    @Test
    void requestsThatNeedFarMoreMemoryThanTheirLengthTakeTurns() {
        events.gateway().run("""
                CREATE TABLE sink (id UInt64, text String, flags Array(UInt8), filler String DEFAULT repeat('x', 2000))
                ENGINE = Null""");
        String json = "INSERT INTO sink FORMAT JSONEachRow\n";
        for (String request : List.of(
                json + ("{\"text\":\"" + "x".repeat(16 * MIB - 20) + "\"}\n").repeat(3),
                json + "{\"flags\":[0" + ",0".repeat(8_000_000) + "]}",
                json + "{}".repeat(30_000),
                "INSERT INTO sink (flags) VALUES ([1 + 1" + ",1".repeat(60_000) + "])",
                "SELECT 1 IN (0" + ",1".repeat(120_000) + ")")) {
            BodyPublisher body = BodyPublishers.ofString(request);
            servedOf(8, each -> events.request(Map.of()).POST(body));
        }
        assertRefused(events.gateway().send(json + "{}".repeat(1_000_000)), 413, 290);
    }

    @Test
    void uploadsThatStallHoldUpNoOther() throws IOException {
        URI uri = insert("CSV").build().uri();
        String start = "POST /?" + uri.getRawQuery() + " HTTP/1.1\r\nHost: gateway\r\nContent-Length: " + 100 * MIB
                + "\r\n\r\n" + "1,a\n".repeat(100_000);
        try (Closer sockets = Closer.create()) {
            for (int upload = 0; upload < 32; upload++) {
                sockets.register(new Socket(uri.getHost(), uri.getPort()))
                        .getOutputStream()
                        .write(start.getBytes(UTF_8));
            }
            assertThat(events.send(insert("JSONEachRow").POST(rows(0, 40))).statusCode())
                    .isEqualTo(200);
        }
        assertThat(afterDelivery("count()")).isEqualTo(Integer.toString(40 * ROWS_PER_MIB));
    }

    /** Sends them all at once. Some must be served, and the others told to try again. */
    private int servedOf(int count, IntFunction<HttpRequest.Builder> requests) {
        List<CompletableFuture<HttpResponse<String>>> replies = IntStream.range(0, count)
                .mapToObj(each -> CompletableFuture.supplyAsync(
                        () -> events.send(requests.apply(each)), task -> new Thread(task).start()))
                .toList();
        List<HttpResponse<String>> refusals = replies.stream()
                .map(CompletableFuture::join)
                .filter(reply -> reply.statusCode() != 200)
                .toList();
        assertThat(refusals).allSatisfy(reply -> assertRefused(reply, 503, 241)).hasSizeLessThan(count);
        return count - refusals.size();
    }

    private HttpRequest.Builder insert(String format) {
        return events.request(Map.of("query", "INSERT INTO events FORMAT " + format))
                .timeout(Duration.ofMinutes(10));
    }

    private String afterDelivery(String aggregates) {
        HttpRequest.Builder request = events.request(Map.of())
                .timeout(Duration.ofMinutes(10))
                .POST(BodyPublishers.ofString(
                        "SYSTEM FLUSH DISTRIBUTED events; SELECT " + aggregates + " FROM events"));
        return SqlClient.checked(events.send(request)).body().strip();
    }

    private HttpResponse<String> sendTenGiB(Compression compression, String fourBytes) throws IOException {
        ByteArrayOutputStream tenMiB = new ByteArrayOutputStream();
        try (OutputStream plain = compression.compress(tenMiB)) {
            plain.write(fourBytes.repeat(10 * MIB / 4).getBytes(UTF_8));
        }
        return events.send(insert("CSV")
                .header("Content-Encoding", compression.toString())
                .POST(BodyPublishers.ofByteArrays(Collections.nCopies(1024, tenMiB.toByteArray()))));
    }

    /** JSON lines with consecutive IDs, made as they are sent. */
    private static BodyPublisher rows(int firstMiB, int mebibytes) {
        return BodyPublishers.ofInputStream(() -> new SequenceInputStream(
                Iterators.asEnumeration(IntStream.range(firstMiB * 16, (firstMiB + mebibytes) * 16)
                        .mapToObj(SmallHeapIT::sixteenthOfAMiB)
                        .iterator())));
    }

    private static InputStream sixteenthOfAMiB(int number) {
        int rows = ROWS_PER_MIB / 16;
        StringBuilder lines = new StringBuilder(MIB / 16);
        for (int row = 0; row < rows; row++) {
            lines.append("{\"id\":").append(number * rows + row).append(",\"text\":\"");
            lines.append("x".repeat((row + 1) * ROW_BYTES - lines.length() - 3)).append("\"}\n");
        }
        return new ByteArrayInputStream(lines.toString().getBytes(UTF_8));
    }

    private static void assertRefused(HttpResponse<String> reply, int status, int code) {
        assertThat(reply.body()).startsWith("Code: " + code + ".");
        assertThat(reply.statusCode()).isEqualTo(status);
    }
}
