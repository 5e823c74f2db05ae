package io.shardgate.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Host and Origin checks, which keep other sites' web pages away from a cluster that has no users. */
class OpenClusterTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            localhost:8123              |                                 | 200
            LOCALHOST                   |                                 | 200
            127.0.0.2:8123              |                                 | 200
            [::1]:8123                  |                                 | 200
            localhost:8123              | Origin: http://localhost:8123   | 200
            localhost:8123              | Sec-Fetch-Site: same-origin     | 200
            rebound.example:8123        |                                 | 403
            127.0.0.1.rebound.example   |                                 | 403
            localhost.rebound.example   |                                 | 403
            localhost:8123              | Origin: http://other.example    | 403
            localhost:8123              | Origin: http://localhost:3000   | 403
            localhost:8123              | Origin: null                    | 403
            localhost:8123              | Sec-Fetch-Site: cross-site      | 403
            localhost:8123              | Sec-Fetch-Site: same-site       | 403
            """)
    void writesOnlyUnderALoopbackNameAndFromItsOwnPages(String host, String header, int status) throws IOException {
        String sql = "CREATE TABLE " + cluster.database() + ".t (id UInt8) ENGINE = Null";
        String request = "POST / HTTP/1.1\r\nHost: " + host + "\r\n" + (header == null ? "" : header + "\r\n")
                + "Connection: close\r\nContent-Length: " + sql.length() + "\r\n\r\n" + sql;
        URI url = cluster.local().gateway().url();

        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.getOutputStream().write(request.getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 " + status);
        }
        assertThat(cluster.gateway().number("EXISTS t")).isEqualTo(status == 200 ? 1 : 0);
    }
}
