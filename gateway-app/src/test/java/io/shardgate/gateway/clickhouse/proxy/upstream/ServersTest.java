package io.shardgate.gateway.clickhouse.proxy.upstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.shardgate.auth.Credentials;
import io.shardgate.client.HttpConnections;
import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.ThreadPoolScheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hc.core5.ssl.SSLContexts;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ServersTest {
    private final ThreadPoolScheduler scheduler = new ThreadPoolScheduler("test");
    private final HttpConnections connections = new HttpConnections(SSLContexts::createSystemDefault, scheduler);
    private final List<HttpServer> started = new ArrayList<>();
    private final List<String> reached = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() throws IOException {
        connections.close();
        started.forEach(server -> server.stop(0));
        scheduler.close();
    }

    @Test
    void goesToTheFirstServerThatIsLiveAndCanBeReached() throws Exception {
        List<URI> urls =
                List.of(server("paused", true), server("closed", true), server("third", true), server("fourth", true));
        started.get(1).stop(0);

        send(new Servers(urls, urls.get(0)::equals, connections));

        assertThat(reached).containsExactly("third");
    }

    @Test
    void doesNotRepeatAStatementThatAServerHasSeen() throws Exception {
        Servers servers =
                new Servers(List.of(server("mute", false), server("second", true)), any -> false, connections);

        assertThatThrownBy(() -> send(servers)).isInstanceOf(NoResponseException.class);

        assertThat(reached).containsExactly("mute");
    }

    private static void send(Servers servers) throws NoResponseException {
        servers.send(Call.of(new Credentials("ann", ""), "DROP TABLE t"), () -> false)
                .close();
    }

    private URI server(String name, boolean answers) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            reached.add(name);
            if (answers) {
                exchange.sendResponseHeaders(200, -1);
            }
            exchange.close();
        });
        server.start();
        started.add(server);
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }
}
