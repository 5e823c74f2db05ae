package io.shardgate.e2e.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Connections that are kept alive, that pipeline their requests, or that wait to be told to continue. */
class BusyConnectionsTest {
    private static final byte[] PING = "GET /ping HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void moreBusyConnectionsThanThreadsAreAllServed() throws IOException {
        List<Socket> connections = new ArrayList<>();
        try {
            for (int i = 0; i < 450; i++) {
                connections.add(connect());
                for (int request = 0; request < 3; request++) {
                    ping(connections.get(i), 1);
                }
            }
            for (Socket connection : connections) {
                ping(connection, 2);
            }
        } finally {
            for (Socket connection : connections) {
                connection.close();
            }
        }
    }

    @Test
    void aClientIsToldToContinueOnlyIfItsBodyWillBeRead() throws IOException {
        assertThat(statusAfterHeaders("/")).isEqualTo("HTTP/1.1 100");
        assertThat(statusAfterHeaders("/nowhere")).isEqualTo("HTTP/1.1 404");
    }

    @Test
    void requestsSentBehindLargeBodiesAreAnswered() throws IOException {
        String query = " ".repeat(50_000) + "SELECT 'Ok.'";
        String request = "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + query.length() + "\r\n\r\n" + query;
        try (Socket connection = connect()) {
            connection.getOutputStream().write(request.repeat(5).getBytes(UTF_8));
            readAnswers(connection, 5);
        }
    }

    private Socket connect() throws IOException {
        URI url = cluster.local().gateway().url();
        Socket connection = new Socket(url.getHost(), url.getPort());
        connection.setSoTimeout(30_000);
        connection.setTcpNoDelay(true);
        return connection;
    }

    /** Sends the requests before it reads any answer. */
    private static void ping(Socket connection, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            connection.getOutputStream().write(PING);
        }
        readAnswers(connection, times);
    }

    private static void readAnswers(Socket connection, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            StringBuilder answer = new StringBuilder();
            while (!isWhole(answer.toString())) {
                int next = connection.getInputStream().read();
                assertThat(next).as("the answer goes on after '%s'", answer).isNotNegative();
                answer.append((char) next);
            }
            assertThat(answer).startsWith("HTTP/1.1 200");
        }
    }

    private static boolean isWhole(String answer) {
        return answer.endsWith(answer.contains("chunked") ? "\r\n0\r\n\r\n" : "Ok.\n");
    }

    private String statusAfterHeaders(String path) throws IOException {
        String headers =
                "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 8\r\n\r\n";
        try (Socket connection = connect()) {
            connection.getOutputStream().write(headers.getBytes(UTF_8));
            return new String(connection.getInputStream().readNBytes("HTTP/1.1 100".length()), UTF_8);
        }
    }
}
