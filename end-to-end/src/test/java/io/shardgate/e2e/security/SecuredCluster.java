package io.shardgate.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.shardgate.auth.PasswordHash;
import io.shardgate.io.DurableFiles;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import io.shardgate.local.SqlClient;
import io.shardgate.security.reload.ConfigurationReloader;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One shard of two replicas with every protection on, which the tests of this package share. */
final class SecuredCluster implements BeforeEachCallback {
    static final String SECRET = "the-cluster-secret-in-use";
    static final String NEXT_SECRET = "a-secret-that-is-accepted-too";
    static final String ZOOKEEPER_PASSWORD = "the-zookeeper-password";

    /** Each is named after its one role, but for the last, which has none. */
    static final List<String> USERS = List.of("admin", "insert", "read", "scrape");

    private static final String USERS_FILE = "users.properties";

    private Shared shared;

    private record Shared(LocalCluster cluster, Path root, HttpClient http) implements AutoCloseable {
        static Shared start() {
            try {
                Path root = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "secured");
                Certificate certificate = Certificate.create(root.resolve("tls.p12"), "ip:127.0.0.1");
                LocalCluster cluster =
                        new LocalCluster(root, new LocalCluster.Shape(1, 2), 0, properties(certificate, root));
                return new Shared(
                        cluster.start(),
                        root,
                        HttpClient.newBuilder()
                                .version(HttpClient.Version.HTTP_1_1)
                                .sslContext(certificate.trusted())
                                .build());
            } catch (IOException | InterruptedException | GeneralSecurityException failure) {
                throw new IllegalStateException(failure);
            }
        }

        @Override
        public void close() throws IOException {
            cluster.close();
            DurableFiles.deleteTree(root);
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        shared = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(Shared.class, type -> Shared.start(), Shared.class);
        run(gateway(), """
                CREATE TABLE IF NOT EXISTS events_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE IF NOT EXISTS events AS events_local ENGINE = Distributed(my_cluster, default, events_local, id)
                """);
    }

    static String passwordOf(String user) {
        return user + ":pässword";
    }

    static String[] as(String user) {
        return basic(user, passwordOf(user));
    }

    static String[] basic(String user, String password) {
        return new String[] {
            "Authorization", "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8))
        };
    }

    LocalCluster local() {
        return shared.cluster();
    }

    ClusterMember gateway() {
        return local().gateway();
    }

    /**
     * Puts these users in the place of those that the last call has added, and waits until every member has them.
     *
     * @param users the properties of each, such as {@code roles=read}. They have the password of {@link #passwordOf}
     */
    void setOtherUsers(Map<String, List<String>> users) throws IOException {
        List<String> lines = new ArrayList<>();
        users.forEach((name, properties) -> {
            String prefix = "shardgate.security.users." + name + ".";
            lines.add(prefix + "password-hash=" + Hashing.sha256().hashString(passwordOf(name), UTF_8));
            properties.forEach(property -> lines.add(prefix + property));
        });
        Files.write(shared.root().resolve(USERS_FILE), lines);
        for (ClusterMember member : local().members()) {
            if (member.isRunning()) {
                ConfigurationReloader reloader = member.bean(ConfigurationReloader.class);
                reloader.poll();
                reloader.poll();
                assertThat(reloader.problem()).isEmpty();
            }
        }
    }

    /** As the admin. A failure is thrown. */
    String run(ClusterMember member, String sql) {
        return SqlClient.checked(send(member, "POST", "/", sql, as("admin")))
                .body()
                .stripTrailing();
    }

    /** @param headers names and values in turn */
    HttpResponse<String> send(ClusterMember member, String method, String target, String body, String... headers) {
        return send(URI.create(member.url() + target), method, body, headers);
    }

    HttpResponse<String> send(URI url, String method, String body, String... headers) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(url).method(method, HttpRequest.BodyPublishers.ofString(body));
        if (headers.length > 0) {
            request.headers(headers);
        }
        return shared.http()
                .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    /** Opens a connection with TLS to the native port, and sends nothing yet. */
    NativeClient connectNatively(ClusterMember member) throws IOException {
        return new NativeClient(
                shared.http().sslContext().getSocketFactory().createSocket("127.0.0.1", member.tcpPort()),
                ClientPackets.LATEST);
    }

    private static Map<String, Object> properties(Certificate certificate, Path root) {
        Map<String, Object> properties = new HashMap<>(certificate.asBundle("own"));
        properties.put("server.ssl.bundle", "own");
        properties.put("spring.config.import", "optional:file:" + root.resolve(USERS_FILE));
        properties.put("shardgate.security.cluster-secret", SECRET + "," + NEXT_SECRET);
        properties.put("shardgate.zookeeper.password", ZOOKEEPER_PASSWORD);
        properties.put("management.endpoints.web.exposure.include", "health,prometheus,queue,env,configprops");
        for (String user : USERS) {
            properties.put(
                    "shardgate.security.users." + user + ".password-hash", PasswordHash.bcrypt(passwordOf(user)));
            properties.put("shardgate.security.users." + user + ".roles", user.equals("scrape") ? "" : user);
        }
        return properties;
    }
}
