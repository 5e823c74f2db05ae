package io.shardgate.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.SqlClient;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** What the console needs of the gateway. The page itself is tested in a browser, by {@code .ci/console}. */
class ConsoleRoutesTest {
    private static final String BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
    private static final String URL_CONNECTION = "text/html, image/gif, image/jpeg, */*; q=0.2";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void onlyABrowserWithoutAQueryIsSentToTheConsole() {
        assertThat(get("/", BROWSER).headers().firstValue("Location")).hasValue("console/");
        assertThat(get("/console", BROWSER).headers().firstValue("Location").orElseThrow())
                .endsWith("console/");
        assertThat(get("/", URL_CONNECTION).body()).isEqualTo("Ok.\n");
        assertThat(get("/?query=SELECT+1", BROWSER).body()).isEqualTo("1\n");
    }

    @Test
    void thePageMayLoadOnlyItsOwnFiles() {
        HttpResponse<String> page = get("/console/", BROWSER);

        assertThat(page.body()).contains("<title>Shardgate</title>");
        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
        assertThat(get("/console/js/main.js", "*/*")
                        .headers()
                        .firstValue("Content-Type")
                        .orElseThrow())
                .startsWith("text/javascript");
        assertThat(get("/console/missing.js", "*/*").statusCode()).isEqualTo(404);
    }

    @Test
    void theOverviewSamplesRowsFailuresAndBacklog() {
        Producer gateway = EventsTable.create(cluster.gateway(), "id UInt64").gateway();
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS events");
        long start = gateway.get("/api/v1/overview").required("time").asLong();

        gateway.run("INSERT INTO events VALUES (1), (2), (3)");
        gateway.refusalOf("INSERT INTO events VALUES ('no number')");

        await().untilAsserted(() -> assertThat(
                        gateway.get("/api/v1/overview?after=" + start).required("samples"))
                .allMatch(sample -> sample.required("time").asLong() > start)
                .anyMatch(sample -> isPositive(sample, "rowsPerSecond"))
                .anyMatch(sample -> isPositive(sample, "failedInserts"))
                .anyMatch(sample -> isPositive(sample, "backlogBytes")));
        gateway.run("SYSTEM START DISTRIBUTED SENDS events; SYSTEM FLUSH DISTRIBUTED events");
    }

    private static boolean isPositive(JsonNode sample, String field) {
        return sample.required(field).asDouble() > 0;
    }

    private HttpResponse<String> get(String target, String accepted) {
        SqlClient client = cluster.gateway().client();
        return client.send(client.request(target).header("Accept", accepted));
    }
}
