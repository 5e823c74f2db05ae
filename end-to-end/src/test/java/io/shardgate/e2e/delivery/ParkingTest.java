package io.shardgate.e2e.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ParkingTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;
    private String receipt;

    @BeforeEach
    void parkARowWithAColumnThatOnlyTheDistributedTableHas() {
        gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run("ALTER TABLE events ADD COLUMN note String");
        HttpResponse<String> ack = gateway.postRows("events", "{\"id\": 3, \"note\": \"kept\"}");
        assertThat(ack.statusCode()).isEqualTo(202);
        receipt = ack.headers().firstValue("Location").orElseThrow();
        await().until(() ->
                IdTable.queued(gateway, 1, "parked_files, data_files").equals("1\t1"));
    }

    @Test
    void showsTheReasonAndLandsOnceTheLocalTableHasTheColumn() {
        assertThat(IdTable.queued(gateway, 1, "last_exception")).contains("note");
        assertThat(IdTable.queued(gateway, 1, "error_count")).isEqualTo("1");
        assertThat(gateway.get(receipt).path("state").asString()).isEqualTo("parked");
        assertThat(gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED events")).hasMessageContaining("note");

        gateway.run("ALTER TABLE events_local ADD COLUMN note String");

        IdTable.awaitDrained(gateway);
        assertThat(gateway.run("SELECT * FROM events")).isEqualTo("3\tkept");
        assertThat(gateway.get(receipt).path("state").asString()).isEqualTo("stored");
    }

    @Test
    void letsLaterPiecesPassAndLandsAfterARestart() {
        gateway.run("""
                DROP TABLE events;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id);
                INSERT INTO events VALUES (6)""");
        await().until(() -> gateway.run("SELECT id FROM events").equals("6"));

        cluster.local().gateway().close();
        cluster.local().gateway().start();
        cluster.awaitWhole();
        gateway.run("ALTER TABLE events_local ADD COLUMN note String");

        IdTable.awaitDrained(gateway);
        assertThat(gateway.run("SELECT id, note FROM events_local ORDER BY id")).isEqualTo("3\tkept\n6");
    }

    @Test
    void showsReplaysAndDiscardsOnRequest() {
        String piece = "/api/v1/parked/"
                + gateway.get("/api/v1/parked")
                        .valueStream()
                        .filter(each -> each.path("database").asString().equals(cluster.database()))
                        .findAny()
                        .orElseThrow()
                        .path("id")
                        .asString();

        assertThat(gateway.get(piece + "/rows").path("note").asString()).isEqualTo("kept");
        assertThat(Producer.json(gateway.call("POST", "/api/v1/parked/replay"))
                        .path("landed")
                        .asInt())
                .isZero();
        assertThat(gateway.call("DELETE", piece).statusCode()).isEqualTo(204);

        assertThat(gateway.call("DELETE", piece).statusCode()).isEqualTo(404);
        assertThat(gateway.get(receipt).path("state").asString()).isEqualTo("discarded");
        gateway.run("ALTER TABLE events_local ADD COLUMN note String; SYSTEM FLUSH DISTRIBUTED events");
        assertThat(gateway.count("events")).isZero();
    }
}
