package io.shardgate.e2e.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** A table that is not Replicated gets its rows at each replica, and each refuses them on its own. */
class ParkedCopiesTest {
    private static final String MEND = "ALTER TABLE events_local ADD COLUMN note String";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;

    @BeforeEach
    void addAColumnThatOnlyTheDistributedTableHas() {
        gateway = cluster.gateway();
        IdTable.create(gateway, "MergeTree ORDER BY id");
        gateway.run("ALTER TABLE events ADD COLUMN note String");
    }

    @Test
    void areCountedShownAndDiscardedAsOnePiece() {
        long parkedBefore = gateway.get("/actuator/queue").path("parked").asLong();
        String receipt = park();

        assertThat(parked())
                .singleElement()
                .satisfies(piece -> assertThat(piece.path("replica").asString()).isEqualTo("s1r1, s1r2"));
        assertThat(gateway.get("/actuator/queue").path("parked").asLong()).isEqualTo(parkedBefore + 1);
        assertThat(gateway.get("/api/v1/overview").at("/parked/pieces").asLong())
                .isEqualTo(parkedBefore + 1);
        assertThat(Producer.json(gateway.call("POST", "/api/v1/parked/replay"))
                        .path("stillParked")
                        .asLong())
                .isEqualTo(parkedBefore + 1);

        assertThat(discard("").statusCode()).isEqualTo(204);

        assertThat(gateway.get(receipt).path("state").asString()).isEqualTo("discarded");
        gateway.run(MEND + "; SYSTEM FLUSH DISTRIBUTED events");
        assertThat(rowsAtReplicas()).containsExactly(0L, 0L);
    }

    @Test
    void areKeptWhileAReplicaMayStillStoreThePieceOrHasStoredIt() {
        cluster.local().node(1, 2).close();
        park();
        assertRefused("still due from s1r2");

        cluster.local().node(1, 2).start();
        cluster.awaitWhole();
        gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED events");
        cluster.local().node(1, 2).close();
        gateway.run(MEND);
        await().until(() -> cluster.node(1, 1).count("events_local") == 1
                && parked().get(0).path("replica").asString().equals("s1r2"));
        assertRefused("not parked for s1r1");

        assertThat(discard("?force=true").statusCode()).isEqualTo(204);
        assertThat(parked()).isEmpty();
    }

    private String park() {
        HttpResponse<String> ack = gateway.postRows("events", "{\"id\": 3, \"note\": \"kept\"}");
        gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED events");
        return ack.headers().firstValue("Location").orElseThrow();
    }

    private void assertRefused(String reason) {
        HttpResponse<String> refusal = discard("");
        assertThat(refusal.statusCode()).isEqualTo(409);
        assertThat(refusal.body()).contains(reason, "force=true");
        assertThat(parked()).hasSize(1);
    }

    private HttpResponse<String> discard(String query) {
        return gateway.call(
                "DELETE", "/api/v1/parked/" + parked().get(0).path("id").asString() + query);
    }

    private List<JsonNode> parked() {
        return gateway.get("/api/v1/parked")
                .valueStream()
                .filter(piece -> piece.path("database").asString().equals(cluster.database()))
                .toList();
    }

    private List<Long> rowsAtReplicas() {
        return List.of(
                cluster.node(1, 1).count("events_local"), cluster.node(1, 2).count("events_local"));
    }
}
