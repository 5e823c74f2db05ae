package io.shardgate.e2e.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Text in a header is the same text as in the URL. */
class HeaderTextTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void refusesAHeaderThatIsNotUtf8() throws IOException {
        IdTable.createDeduplicating(cluster.gateway());

        String reply = post(
                "/api/v1/tables/" + cluster.database() + "/events/rows?format=CSV",
                "Idempotency-Key: café-1",
                ISO_8859_1,
                "1");

        assertThat(reply).startsWith("HTTP/1.1 400").contains("Idempotency-Key is not UTF-8");
    }

    @Test
    void knowsARetryWhoseTokenCameInTheUrlBefore() throws IOException {
        String token = "заказ-1";
        Producer gateway = cluster.gateway().inForeground();
        IdTable.createDeduplicating(gateway);
        gateway.withToken(token).run(IdTable.insert("events", 1, 2));

        String reply = post(
                "/api/v1/tables/" + cluster.database() + "/events/rows?format=CSV&distributed_foreground_insert=1",
                "Idempotency-Key: " + token,
                UTF_8,
                "1");

        assertThat(reply).contains("\"state\":\"duplicate\"");
        assertThat(gateway.count("events")).isEqualTo(1);
    }

    @Test
    void findsADatabaseWhoseNameIsNotAscii() throws IOException {
        cluster.gateway().run("CREATE DATABASE `склад`");
        try {
            assertThat(post("/", "X-ClickHouse-Database: склад", UTF_8, "SELECT currentDatabase()"))
                    .endsWith("\r\n\r\nсклад\n");
        } finally {
            cluster.gateway().run("DROP DATABASE `склад`");
        }
    }

    /** Java's own client sends only ASCII in headers. */
    private String post(String target, String header, Charset charset, String body) throws IOException {
        URI url = cluster.gateway().server().get();
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.getOutputStream()
                    .write(("POST " + target + " HTTP/1.0\r\nHost: " + url.getAuthority() + "\r\n" + header
                                    + "\r\nContent-Length: " + body.length() + "\r\n\r\n" + body)
                            .getBytes(charset));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
