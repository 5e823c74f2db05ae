package io.shardgate.e2e.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Closer;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Uploads that stall must not take the threads that probes, replication and other inserts need. */
class StalledUploadsIT {
    private static final int ADMITTED = 200;
    private static final int MORE_THAN_THREADS = 450;

    /** Shorter than Tomcat waits for a silent client, so that no upload ends by itself meanwhile. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final Closer connections = Closer.create();
    private Producer gateway;

    @BeforeEach
    void createTables() {
        gateway = cluster.gateway();
        IdTable.create(gateway);
    }

    @AfterEach
    void servesAgainOnceTheUploadsEnd() throws IOException {
        connections.close();
        for (Producer server : List.of(gateway, cluster.node(1, 1))) {
            await().until(() -> server.send("SELECT 1").statusCode() == 200);
        }
    }

    @Test
    void anUploadPastTheLimitCanSendItsBodyAndReadItsRefusal() throws IOException {
        awaitAnswers(stall(gateway, "POST /", ADMITTED + 10), 10, 503);

        HttpResponse<String> refusal = gateway.postRows("events", "{\"id\": 1}\n".repeat(2_000_000));

        assertThat(refusal.statusCode()).isEqualTo(503);
        assertThat(refusal.headers().firstValue("Retry-After")).isPresent();
        assertThat(Producer.json(refusal).path("code").asInt()).isEqualTo(202);
        assertAnswers(gateway, "/actuator/prometheus", "/api/v1/overview");
    }

    @Test
    void probesAnswerWhileMoreUploadsStallThanThereAreThreads() throws IOException {
        awaitAnswers(stall(gateway, "POST /", MORE_THAN_THREADS), MORE_THAN_THREADS - ADMITTED, 503);

        assertAnswers(gateway, "/", "/ping", "/actuator/health/liveness", "/actuator/health/readiness");
    }

    @ParameterizedTest
    @ValueSource(strings = {"POST /nowhere 404", "POST /%00 400", "GET /ping 200"})
    void uploadsThatStallAfterTheirAnswerHoldUpNoInsert(String requestAndStatus) throws IOException {
        int space = requestAndStatus.lastIndexOf(' ');
        int status = Integer.parseInt(requestAndStatus.substring(space + 1));
        for (int i = 0; i < MORE_THAN_THREADS; i++) {
            assertStatus(stall(gateway, requestAndStatus.substring(0, space), 1).get(0), status);
        }

        assertAnswers(gateway, "/ping");
        gateway.inForeground().run(IdTable.insert("events", 0, 3));
        assertThat(gateway.count("events")).isEqualTo(3);
    }

    @Test
    void aNodeWithStalledUploadsStillTakesBatchesAndParts() throws IOException {
        awaitAnswers(stall(cluster.node(1, 1), "POST /", ADMITTED + 10), 10, 503);

        gateway.inForeground().with("insert_quorum", 2).run(IdTable.insert("events", 0, 3));

        assertThat(gateway.count("events")).isEqualTo(3);
    }

    private List<Socket> stall(Producer server, String request, int count) throws IOException {
        URI url = server.server().get();
        List<Socket> uploads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Socket upload = connections.register(new Socket(url.getHost(), url.getPort()));
            upload.setSoTimeout((int) PATIENCE.toMillis());
            upload.getOutputStream()
                    .write((request + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000\r\n\r\nINSERT")
                            .getBytes(UTF_8));
            uploads.add(upload);
        }
        return uploads;
    }

    private static void awaitAnswers(List<Socket> uploads, int count, int status) throws IOException {
        List<Socket> answered = new ArrayList<>();
        await().atMost(PATIENCE).pollInSameThread().until(() -> {
            answered.clear();
            for (Socket upload : uploads) {
                if (upload.getInputStream().available() > 0) {
                    answered.add(upload);
                }
            }
            return answered.size() >= count;
        });
        for (Socket upload : answered) {
            assertStatus(upload, status);
        }
    }

    private static void assertStatus(Socket upload, int status) throws IOException {
        String expected = "HTTP/1.1 " + status;
        assertThat(new String(upload.getInputStream().readNBytes(expected.length()), UTF_8))
                .isEqualTo(expected);
    }

    private static void assertAnswers(Producer server, String... routes) {
        SqlClient client = server.client();
        for (String route : routes) {
            assertThat(client.send(client.request(route).timeout(PATIENCE)).statusCode())
                    .as(route)
                    .isEqualTo(200);
        }
    }
}
