package io.shardgate.e2e.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Without TLS, Java's client offers to change to HTTP/2 as {@code curl --http2} does. */
class Http2IT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_2)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    @Test
    void takesLargeInsertsBeforeAndAfterTheChangeAndStillChecksTheHost() throws Exception {
        IdTable.create(cluster.gateway());
        URI url = cluster.local()
                .gateway("http2-gateway")
                .with(Clock.class, cluster.clock())
                .with("shardgate.zookeeper.join-timeout", "60s")
                .with("server.http2.enabled", true)
                .start()
                .url();
        HttpRequest.Builder insert = HttpRequest.newBuilder(
                        url.resolve("/?distributed_foreground_insert=1&database=" + cluster.database()))
                .POST(HttpRequest.BodyPublishers.ofString("INSERT INTO events VALUES (1)" + " ".repeat(5 << 20)));

        assertThat(answerTo(insert)).isEqualTo("HTTP_1_1 200");
        assertThat(answerTo(HttpRequest.newBuilder(url.resolve("/ping")))).isEqualTo("HTTP_2 200");
        assertThat(answerTo(insert)).isEqualTo("HTTP_2 200");
        assertThat(cluster.gateway().count("events")).isEqualTo(2);

        // This is the same loopback address, under a name that the process does not know as its own.
        HttpRequest.Builder misnamed =
                HttpRequest.newBuilder(URI.create("http://[::ffff:127.0.0.1]:" + url.getPort() + "/ping"));
        assertThat(answerTo(misnamed)).isEqualTo("HTTP_2 403");
        assertThat(answerTo(misnamed)).as("on the changed connection").isEqualTo("HTTP_2 403");
    }

    private String answerTo(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
        return response.version() + " " + response.statusCode();
    }
}
