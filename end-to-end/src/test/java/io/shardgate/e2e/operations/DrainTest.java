package io.shardgate.e2e.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorKind;
import io.shardgate.local.SqlClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class DrainTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer leaving;

    @BeforeEach
    void createTables() {
        cluster.gateway().run("""
                CREATE TABLE events_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)
                """);
        leaving = cluster.secondGateway();
    }

    @Test
    void aGatewayThatStopsFinishesItsRequestsAndDeliversThem() throws Exception {
        URI url = leaving.server().get();
        String rows = "{\"id\": 1}\n{\"id\": 2}\n{\"id\": 3}\n";
        try (Socket producer = new Socket(url.getHost(), url.getPort())) {
            BufferedReader answer = new BufferedReader(new InputStreamReader(producer.getInputStream(), UTF_8));
            producer.getOutputStream()
                    .write(("POST /api/v1/tables/" + cluster.database() + "/events/rows?format=JSONEachRow HTTP/1.1\r\n"
                                    + "Host: localhost\r\nExpect: 100-continue\r\nContent-Length: " + rows.length()
                                    + "\r\n\r\n")
                            .getBytes(UTF_8));
            assertThat(answer.readLine()).contains("100");
            assertThat(answer.readLine()).isEmpty();

            CompletableFuture<Boolean> stopped = CompletableFuture.supplyAsync(() -> {
                cluster.local().gateway("second-gateway").close();
                return true;
            });
            await().until(() -> refusesConnections(url));
            producer.getOutputStream().write(rows.getBytes(UTF_8));

            assertThat(answer.readLine()).contains("202");
            assertThat(stopped.get()).isTrue();
        }
        assertThat(cluster.gateway().count("events")).isEqualTo(3);
    }

    @Test
    void aGatewayRetiresOnlyWithNothingLeftOnItsDisk() {
        leaving.run(
                "ALTER TABLE events ADD COLUMN note String; SYSTEM STOP DISTRIBUTED SENDS events; INSERT INTO events VALUES (1, 'a')");

        HttpResponse<String> refusal = setRetired(true);
        assertThat(refusal.statusCode()).isEqualTo(409);
        assertThat(refusal.body()).contains("1 parked");
        leaving.run("ALTER TABLE events_local ADD COLUMN note String; INSERT INTO events VALUES (2, 'b')");

        JsonNode backlog = Producer.json(SqlClient.checked(setRetired(true)));
        assertThat(backlog.get("retired").asBoolean()).isTrue();
        assertThat(backlog.get("pieces").asInt()).isZero();
        assertThat(cluster.gateway().count("events")).isEqualTo(2);
        assertThat(leaving.refusalOf("INSERT INTO events VALUES (3, 'c')").kind())
                .isEqualTo(ErrorKind.UNAVAILABLE);
        assertThat(leaving.call("GET", "/actuator/health/readiness").statusCode())
                .isEqualTo(503);
        assertThat(leaving.call("GET", "/actuator/health/liveness").statusCode())
                .isEqualTo(200);

        SqlClient.checked(setRetired(false));
        leaving.run("INSERT INTO events VALUES (3, 'c'); SYSTEM FLUSH DISTRIBUTED events");
        assertThat(cluster.gateway().count("events")).isEqualTo(3);
    }

    private HttpResponse<String> setRetired(boolean retired) {
        return leaving.client()
                .post("/actuator/queue", "application/json", ("{\"retired\": " + retired + "}").getBytes(UTF_8));
    }

    private static boolean refusesConnections(URI url) {
        try (Socket ignored = new Socket(url.getHost(), url.getPort())) {
            return false;
        } catch (IOException refused) {
            return true;
        }
    }
}
