package io.shardgate.e2e.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.SqlClient;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Bad rows are kept, and can be mended and sent again. */
class SkippedRowsTest {
    private static final String ALLOWED = "input_format_allow_errors_num";
    private static final String OF_TABLE = "/api/v1/skipped?database={db}&table=t";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;

    @BeforeEach
    void createTables() {
        gateway = cluster.gateway().with(ALLOWED, 2);
        gateway.run("""
                CREATE TABLE t_local (id UInt32, name String) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE t AS t_local ENGINE = Distributed(my_cluster, {db}, t_local, id)
                """);
    }

    @Test
    void aDownloadCanBeMendedAndSentAgain() {
        Producer first = gateway.withToken("batch-1").with("input_format_csv_skip_first_lines", 1);
        String location = locationOf(first.send(
                "INSERT INTO t FORMAT CSV", "Report\nname;id\nann;1\n\"b\nob\";two\ncy;3\ndi;four".getBytes(UTF_8)));

        String rows = gateway.call("GET", location + "/rows").body();
        assertThat(rows).isEqualTo("name;id\n\"b\nob\";two\ndi;four\n");
        assertThat(gateway.call("GET", location + "/reasons").body().lines().map(JsonMapper.shared()::readTree))
                .map(line -> line.get("row") + " " + line.get("column").asString() + " "
                        + line.get("text").asString())
                .containsExactly("2 id \"b\nob\";two", "4 id di;four");
        assertThat(gateway.get(location).get("settings").propertyNames()).containsExactly(ALLOWED);

        gateway.insert("t", "CSV", rows.replace("two", "2").replace("four", "4").getBytes(UTF_8));
        assertThat(gateway.run("SYSTEM FLUSH DISTRIBUTED t; SELECT sum(id) FROM t"))
                .isEqualTo("10");
        assertThat(gateway.call("DELETE", location).statusCode()).isEqualTo(204);
        assertThat(gateway.call("GET", location + "/rows").statusCode()).isEqualTo(404);
    }

    @Test
    void aRetryAddsNoCopyAndARefusedInsertKeepsNothing() {
        JsonNode first = Producer.json(gateway.postRows("t", "{\"id\":1}\noops"));
        JsonNode retry = Producer.json(gateway.postRows("t", "{\"id\":1}\noops"));
        gateway.postRows("t", "{\"id\":2}\noops");
        gateway.with("insert_deduplicate", 0).postRows("t", "{\"id\":2}\noops");
        assertThat(gateway.postRows("t", "a\nb\nc").statusCode()).isEqualTo(400);
        assertThat(Producer.json(gateway.postRows("t", "{\"id\":3}"))
                        .get("badRows")
                        .isNull())
                .isTrue();

        assertThat(retry.get("badRows")).isEqualTo(first.get("badRows"));
        assertThat(gateway.get("/api/v1/inserts/" + first.get("id").asString()).get("badRows"))
                .isEqualTo(first.get("badRows"));
        assertThat(gateway.get(OF_TABLE).get("entries")).hasSize(3);
        gateway.run("SYSTEM FLUSH DISTRIBUTED t");
    }

    @Test
    void anyGatewayAnswersForAll() {
        Producer second = cluster.secondGateway().with(ALLOWED, 2);
        String longRow = "x".repeat(2_500_000);
        String location = locationOf(second.send("INSERT INTO t FORMAT TSV " + longRow));
        gateway.run("INSERT INTO t FORMAT TSV older");
        second.run("INSERT INTO t FORMAT TSV newest");

        assertThat(gateway.call("GET", location + "/rows").body()).isEqualTo(longRow + "\n");
        JsonNode page = gateway.get(OF_TABLE + "&limit=2");
        JsonNode rest =
                second.get(OF_TABLE + "&limit=2&after=" + page.get("next").asString());
        assertThat(page.at("/entries/0/reason").asString()).contains("Row 1", "newest");
        assertThat(rest.get("entries").findValuesAsString("id")).singleElement().matches(location::endsWith);
        assertThat(rest.get("next").isNull()).isTrue();

        String until = "&until=" + page.at("/entries/1/skippedAt").asString();
        assertThat(Producer.json(gateway.call("DELETE", OF_TABLE + until))
                        .get("rows")
                        .asInt())
                .isEqualTo(2);
        assertThat(gateway.get("/api/v1/skipped/tables").get("tables").values())
                .filteredOn(totals -> totals.get("database").asString().equals(cluster.database()))
                .map(totals -> totals.get("rows").asInt())
                .containsExactly(1);
    }

    @Test
    void aNodeKeepsTheBadRowsOfItsOwnInserts() {
        Producer node = cluster.node(1, 1).with(ALLOWED, 1);
        String location = locationOf(node.send("INSERT INTO t_local (name, id) VALUES ('a', 1), ('b', 'x')"));

        assertThat(node.call("GET", location + "/rows").body()).isEqualTo("('b', 'x')\n");
        assertThat(node.get(location).get("columns").values())
                .map(JsonNode::asString)
                .isEqualTo(List.of("name", "id"));
    }

    @Test
    void rowsInTheTextOfANativeQueryAreKept() throws IOException {
        try (NativeClient client =
                NativeClient.connect(cluster.local().gateway().tcpPort(), ClientPackets.LATEST, cluster.database())) {
            client.query("INSERT INTO t FORMAT CSV x,y", Map.of(ALLOWED, "1")).orThrow();
        }

        assertThat(gateway.get(OF_TABLE).at("/entries/0/reason").asString()).startsWith("Row 1, column id");
    }

    private static String locationOf(HttpResponse<String> response) {
        return SqlClient.checked(response)
                .headers()
                .firstValue("X-Shardgate-Skipped-Location")
                .orElseThrow();
    }
}
