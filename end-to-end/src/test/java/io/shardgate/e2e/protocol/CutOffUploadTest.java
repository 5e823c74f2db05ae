package io.shardgate.e2e.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Retries of an upload that was cut off, some of which hold only the end of the body. */
class CutOffUploadTest {
    private static final String START = "1,a\n2,b\n";
    private static final String REMAINDER = "3,c\n4,d\n5,e\n";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private EventsTable events;
    private HttpRequest.Builder insert;

    /** Sends the start of a body, hangs up, and waits until the gateway has done so too. */
    @BeforeEach
    void cutOff() throws IOException {
        events = EventsTable.create(cluster.gateway(), "id UInt32, name String");
        insert = events.request(Map.of(
                "query",
                "INSERT INTO events FORMAT CSV",
                "query_id",
                UUID.randomUUID().toString()));
        URI uri = insert.build().uri();
        try (Socket socket = new Socket(uri.getHost(), uri.getPort())) {
            socket.getOutputStream()
                    .write(("POST /?" + uri.getRawQuery() + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: "
                                    + (START + REMAINDER).length() + "\r\n\r\n" + START)
                            .getBytes(UTF_8));
            socket.shutdownOutput();
            assertThat(socket.getInputStream()).asString(UTF_8).startsWith("HTTP/1.1 400");
        }
    }

    @Test
    void theRemainderIsRefusedEachTime() {
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThat(resend(REMAINDER).body()).startsWith("Code: 33.").contains("only the remainder");
        }
        assertThat(events.rows()).isEmpty();
    }

    @Test
    void theWholeBodyIsStoredAndFreesTheId() {
        assertThat(resend(START + REMAINDER).statusCode()).isEqualTo(200);
        assertThat(resend("6,f\n").statusCode()).isEqualTo(200);
        assertThat(events.rows()).hasSize(6);
    }

    private HttpResponse<String> resend(String body) {
        return events.send(insert.POST(HttpRequest.BodyPublishers.ofString(body)));
    }
}
