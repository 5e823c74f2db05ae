package io.shardgate.e2e.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.io.FileNameEscaper;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Table names with characters that mean something in a URL's path. */
class NamesInPathsTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a/b\\c     | a%2Fb%5Cc
            ../../x    | ..%2F..%2Fx
            a%2Fb;c?é  | a%252Fb%3Bc%3F%C3%A9
            ..         | ..;
            """)
    void anyNameTakesRowsAndCommands(String name, String segment) {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run("CREATE TABLE `" + name.replace("\\", "\\\\")
                + "` AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)");
        String queue = "/api/v1/queues/{db}/" + segment;

        assertThat(gateway.call("POST", queue + "/stop").statusCode()).isEqualTo(200);
        assertThat(gateway.postRows(segment, "{\"id\": 3}").statusCode()).isEqualTo(202);
        JsonNode status = Producer.json(gateway.call("POST", queue + "/flush")).path(0);

        assertThat(status.path("table").asString()).isEqualTo(name);
        assertThat(status.path("isBlocked").asBoolean()).isTrue();
        assertThat(Path.of(status.path("dataPath").asString()).getParent())
                .endsWithRaw(Path.of("queues", cluster.database(), FileNameEscaper.escape(name)));
        assertThat(gateway.count("events")).isEqualTo(1);
    }

    @Test
    void whatTomcatRefusesIsAnsweredAsTheRouteWould() {
        Producer gateway = cluster.gateway();

        HttpResponse<String> rest = gateway.postRows("a%00b", "{}");
        assertThat(rest.statusCode()).isEqualTo(400);
        assertThat(rest.headers().firstValue("Content-Type").orElseThrow()).startsWith("application/problem+json");
        assertThat(Producer.json(rest).path("code").asInt()).isEqualTo(36);

        HttpResponse<String> sql = gateway.with("password", "swordfish").send("x".repeat(70_000), "".getBytes(UTF_8));
        assertThat(sql.headers().firstValue("X-ClickHouse-Exception-Code")).hasValue("36");
        assertThat(sql.body())
                .startsWith("Code: 36.")
                .contains("Send long SQL in the body")
                .doesNotContain("swordfish");
    }
}
