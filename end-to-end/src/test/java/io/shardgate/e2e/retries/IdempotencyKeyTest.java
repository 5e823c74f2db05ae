package io.shardgate.e2e.retries;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class IdempotencyKeyTest {
    private static final String FIRST = "{\"id\": 0}\n{\"id\": 2}";

    /** Its second row is in a partition that the key has not been used for. */
    private static final String OTHER = "{\"id\": 0}\n{\"id\": 3}";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;

    @BeforeEach
    void createTable() {
        gateway = cluster.gateway();
        IdTable.create(gateway, "ReplicatedMergeTree PARTITION BY id % 2 ORDER BY id");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void refusesOtherRowsAndTakesTheSameAsARetry(int foreground) {
        Producer producer = gateway.with("distributed_foreground_insert", foreground);
        producer.postRows("events", FIRST, "key");

        HttpResponse<String> reuse = producer.postRows("events", OTHER, "key");
        HttpResponse<String> retry = producer.postRows("events", "{\"id\": 2}\n{\"id\": 0}", "key");

        assertThat(reuse.statusCode()).isEqualTo(422);
        assertThat(reuse.body()).contains("Idempotency-Key has been used for other rows");
        assertThat(retry.statusCode()).isEqualTo(foreground == 1 ? 200 : 202);
        assertThat(stored()).containsExactly(0L, 2L);
    }

    @Test
    void coversEveryBlockOfTheRequest() {
        Producer second = inBlocksOfOne(cluster.secondGateway());
        inBlocksOfOne(gateway).postRows("events", FIRST, "key");

        assertThat(second.postRows("events", FIRST + "\n{\"id\": 4}", "key").statusCode())
                .isEqualTo(422);
        assertThat(Producer.json(second.postRows("events", FIRST, "key"))
                        .path("state")
                        .asString())
                .as("a refused request does not take the key from its owner")
                .isEqualTo("duplicate");
        assertThat(stored()).containsExactly(0L, 2L);
    }

    @Test
    void isCheckedAtANode() {
        Producer node = cluster.node(1, 1);
        node.postRows("events_local", FIRST, "key");

        assertThat(node.postRows("events_local", OTHER, "key").statusCode()).isEqualTo(422);
        assertThat(IdTable.idsAt(node)).containsExactly(0L, 2L);
    }

    @Test
    void isRememberedAcrossARestartOfTheGateway() {
        gateway.postRows("events", FIRST, "key");
        cluster.local().gateway().close();
        cluster.local().gateway().start();

        assertThat(gateway.postRows("events", OTHER, "key").statusCode()).isEqualTo(422);
    }

    @Test
    void staysFreeAfterARequestThatWasRefused() {
        assertThat(gateway.postRows("events", FIRST + "\noops", "key").statusCode())
                .isEqualTo(400);

        assertThat(gateway.postRows("events", OTHER, "key").statusCode()).isEqualTo(202);
        assertThat(stored()).containsExactly(0L, 3L);
    }

    @Test
    void parksAConflictThatIsFoundAfterTheAcknowledgement() {
        gateway.inForeground().postRows("events", FIRST, "key");
        Producer second = cluster.secondGateway();

        String receipt = second.postRows("events", OTHER, "key")
                .headers()
                .firstValue("Location")
                .orElseThrow();

        assertThat(second.refusalOf("SYSTEM FLUSH DISTRIBUTED events")).hasMessageContaining("used for other rows");
        assertThat(second.get(receipt).path("state").asString()).isEqualTo("parked");
        assertThat(IdTable.idsAt(gateway)).containsExactly(0L, 2L);
        JsonNode parked = second.get("/api/v1/parked");
        assertThat(parked.findValuesAsString("rows")).containsExactly("2");
        second.call("DELETE", "/api/v1/parked/" + parked.get(0).path("id").asString());
    }

    private static Producer inBlocksOfOne(Producer producer) {
        return producer.inForeground().with("max_insert_block_size", 1).with("min_insert_block_size_rows", 1);
    }

    private List<Long> stored() {
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");
        return IdTable.idsAt(gateway);
    }
}
