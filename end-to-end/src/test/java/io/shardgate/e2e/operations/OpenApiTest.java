package io.shardgate.e2e.operations;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.Route;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.SqlClient;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class OpenApiTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;
    private JsonNode document;

    @BeforeEach
    void createTables() {
        gateway = cluster.gateway();
        document = gateway.get("/v3/api-docs");
        gateway.run("""
                CREATE TABLE events_local (user_id UInt64, event_type String) ENGINE = ReplicatedMergeTree ORDER BY user_id;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, user_id)
                """);
    }

    @Test
    void describesExactlyThePublicRoutes() {
        List<Route> described = document.get("paths").properties().stream()
                .flatMap(path -> path.getValue().propertyNames().stream()
                        .filter(name -> !name.equals("parameters"))
                        .map(method -> new Route(method.toUpperCase(Locale.ROOT), path.getKey())))
                .toList();

        assertThat(Route.allOf(cluster.local().gateway()))
                .filteredOn(route -> route.pattern().matches("/|/ping|/api/.*"))
                .containsExactlyInAnyOrderElementsOf(described);
    }

    @Test
    void everyExampleOfAnInsertIsAccepted() {
        JsonNode examples = document.get("paths")
                .get("/api/v1/tables/{database}/{table}/rows")
                .at("/post/requestBody/content");
        for (Map.Entry<String, JsonNode> type : examples.properties()) {
            JsonNode example = type.getValue().get("example");
            // A binary format has no example that a page could show.
            byte[] body = type.getKey().endsWith("parquet")
                    ? gateway.runForBytes(
                                    "SELECT 42 + number AS user_id, if(number = 0, 'signup', 'view') AS event_type FROM numbers(2) FORMAT Parquet")
                            .getBytes(ISO_8859_1)
                    : (example.isString() ? example.asString() : example.toString()).getBytes(UTF_8);

            JsonNode receipt = Producer.json(SqlClient.checked(gateway.client()
                    .post("/api/v1/tables/" + cluster.database() + "/events/rows", type.getKey(), body)));

            assertThat(receipt.get("rows").asInt()).as(type.getKey()).isEqualTo(2);
            assertFits(receipt, schema("Receipt"));
        }
        assertThat(gateway.run("SYSTEM FLUSH DISTRIBUTED events; SELECT * FROM events ORDER BY user_id"))
                .isEqualTo("42\tsignup\n43\tview");
    }

    @Test
    void repliesHaveTheFieldsThatAreDescribed() {
        gateway.run("ALTER TABLE events ADD COLUMN campaign String; INSERT INTO events VALUES (1, 'view', 'spring')");
        JsonNode parked = await().until(() -> gateway.get("/api/v1/parked"), pieces -> !pieces.isEmpty());

        assertFits(parked.get(0), schema("Parked"));
        assertFits(gateway.get("/api/v1/queues").get(0), schema("Queue"));
        assertFits(gateway.get("/api/v1/cluster"), schema("Cluster"));
        assertFits(gateway.get("/api/v1/overview"), schema("Overview"));
        assertFits(gateway.get("/api/v1/tables").get(0), schema("Table"));
        assertFits(Producer.json(gateway.call("POST", "/api/v1/parked/replay")), schema("Replay"));
        assertFits(Producer.json(gateway.postRows("absent", "{}")), schema("Problem"));
        gateway.run("ALTER TABLE events_local ADD COLUMN campaign String; SYSTEM FLUSH DISTRIBUTED events");
    }

    @Test
    void skippedRowsHaveTheFieldsThatAreDescribed() {
        JsonNode receipt =
                Producer.json(gateway.with("input_format_allow_errors_num", 1).postRows("events", "oops"));
        String table = "/api/v1/skipped?database={db}&table=events";

        assertFits(receipt, schema("Receipt"));
        assertFits(gateway.get(receipt.at("/badRows/location").asString()).get("entry"), schema("SkippedEntry"));
        assertFits(gateway.get("/api/v1/skipped/tables"), schema("SkippedTables"));
        assertFits(gateway.get(table), schema("SkippedPage"));
        assertFits(Producer.json(gateway.call("DELETE", table)), schema("SkippedDiscarded"));
    }

    private JsonNode schema(String name) {
        return document.required("components").required("schemas").required(name);
    }

    private void assertFits(JsonNode value, JsonNode schema) {
        if (schema.has("$ref")) {
            assertFits(value, document.requiredAt(schema.get("$ref").asString().substring(1)));
            return;
        }
        String type = value.isIntegralNumber()
                ? "integer"
                : value.getNodeType().name().toLowerCase(Locale.ROOT);
        assertThat(schema.get("type").toString()).as("The type of %s", value).contains(type);
        if (schema.has("enum")) {
            assertThat(schema.get("enum").values()).contains(value);
        } else if (value.isArray()) {
            value.forEach(item -> assertFits(item, schema.get("items")));
        } else if (value.isObject()) {
            assertThat(value.propertyNames())
                    .containsExactlyInAnyOrderElementsOf(
                            schema.get("properties").propertyNames());
            value.forEachEntry(
                    (name, field) -> assertFits(field, schema.get("properties").get(name)));
        }
    }
}
