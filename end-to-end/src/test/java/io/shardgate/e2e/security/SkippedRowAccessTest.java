package io.shardgate.e2e.security;

import static io.shardgate.e2e.security.SecuredCluster.as;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.Producer;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class SkippedRowAccessTest {
    @RegisterExtension
    final SecuredCluster cluster = new SecuredCluster();

    @Test
    void aUserWhoMayOnlyInsertReadsItsOwnBadRowsAndNoOthers() {
        String own = sendBadRow("insert");
        String others = sendBadRow("admin");

        assertThat(get(own + "/rows", "insert").body()).isEqualTo("oops\n");
        assertThat(get(others + "/rows", "insert").statusCode()).isEqualTo(404);
        assertThat(Producer.json(get(own, "read")).at("/entry/user").asString()).isEqualTo("insert");
    }

    private String sendBadRow(String user) {
        return cluster.send(
                        cluster.gateway(),
                        "POST",
                        "/?input_format_allow_errors_num=1",
                        "INSERT INTO events FORMAT CSV oops",
                        as(user))
                .headers()
                .firstValue("X-Shardgate-Skipped-Location")
                .orElseThrow();
    }

    private HttpResponse<String> get(String route, String user) {
        return cluster.send(cluster.gateway(), "GET", route, "", as(user));
    }
}
