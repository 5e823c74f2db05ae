package io.shardgate.e2e.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One line of {@code conformance/cases}: statements, and the output or the error that each must give. */
public record Case(String name, boolean isForGateway, List<JsonNode> steps) {
    private static final Path FOLDER = Path.of("..", "conformance", "cases");
    /** ClickHouse's many codes for "this value or row cannot be read". Any of them stands for another. */
    private static final Set<Integer> BAD_DATA =
            Set.of(6, 25, 26, 27, 33, 38, 41, 53, 62, 69, 72, 117, 130, 131, 321, 376, 467, 675, 676, 691);

    static List<Case> all() throws IOException {
        List<Case> cases = new ArrayList<>();
        for (Path file : DurableFiles.list(FOLDER)) {
            for (String line : Files.readAllLines(file)) {
                JsonNode json = JsonMapper.shared().readTree(line);
                cases.add(new Case(
                        json.required("name").asString(),
                        json.required("on").asString().equals("gateway"),
                        List.copyOf(json.required("steps").values())));
            }
        }
        return cases;
    }

    static List<Case> ofRouting() throws IOException {
        return all().stream().filter(each -> each.name().startsWith("routing/")).toList();
    }

    public void checkOn(Producer gateway, Producer node) {
        assertThatCode(() -> steps.forEach(step -> check(step, sqlOf(step), isForGateway ? gateway : node)))
                .as(name)
                .doesNotThrowAnyException();
    }

    static String sqlOf(JsonNode step) {
        return step.required("sql").asString();
    }

    /** Sends a step, with this statement for its own, and checks the reply. */
    static void check(JsonNode step, String sql, Producer server) {
        Producer producer = server;
        for (Map.Entry<String, JsonNode> setting : step.path("settings").properties()) {
            producer = producer.with(setting.getKey(), setting.getValue().asString());
        }
        HttpResponse<String> reply;
        if (step.has("body_b64")) {
            reply = producer.send(
                    sql, Base64.getDecoder().decode(step.get("body_b64").asString()));
        } else {
            reply = step.has("body")
                    ? producer.send(sql, step.get("body").asString().getBytes(UTF_8))
                    : producer.send(sql);
        }
        String output = reply.body().replace(server.database(), "{db}");
        if (step.has("error")) {
            int expected = step.get("error").asInt();
            assertThat((int) reply.headers()
                            .firstValueAsLong("X-ClickHouse-Exception-Code")
                            .orElse(0))
                    .as("%s: %s", sql, output)
                    .isIn(sql.startsWith("INSERT") && BAD_DATA.contains(expected) ? BAD_DATA : Set.of(expected));
        } else {
            assertThat(reply.statusCode()).as("%s: %s", sql, output).isEqualTo(200);
        }
        if (step.has("expect")) {
            assertThat(output).as(sql).isEqualTo(step.get("expect").asString());
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
