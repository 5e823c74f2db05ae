package io.shardgate.gateway.clickhouse.proxy.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.shardgate.auth.Credentials;
import io.shardgate.auth.Quota;
import io.shardgate.auth.TableGrants;
import io.shardgate.auth.User;
import io.shardgate.auth.UserRole;
import io.shardgate.client.HttpConnections;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.proxy.upstream.Servers;
import io.shardgate.insert.InsertRequest;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.store.H2Catalog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.apache.hc.core5.ssl.SSLContexts;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccessPolicyTest {
    private static final InsertRequest INSERT =
            new InsertRequest(new TableName("d", "t"), List.of("a"), StatementSettings.DEFAULTS, false);

    private final ThreadPoolScheduler scheduler = new ThreadPoolScheduler("test");
    private final HttpConnections connections = new HttpConnections(SSLContexts::createSystemDefault, scheduler);
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final UUID folder = new UUID(1, 2);
    private volatile UnaryOperator<String> answers = sql -> "1";
    private DeliveryAccount delivery = new DeliveryAccount(new Credentials("writer", "secret"), true);
    private HttpServer server;
    private H2Catalog catalog;

    @BeforeEach
    void start(@TempDir Path data) throws IOException {
        catalog = new H2Catalog(data.resolve("catalog"), data.resolve("damaged"));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String login =
                    exchange.getRequestHeaders().getFirst("Authorization").substring("Basic ".length());
            String sql = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            seen.add(new String(Base64.getDecoder().decode(login), UTF_8) + " " + sql.strip());
            String answer = answers.apply(sql);
            boolean isError = answer.startsWith("Code ");
            if (isError) {
                exchange.getResponseHeaders().add("X-ClickHouse-Exception-Code", answer.substring("Code ".length()));
            }
            exchange.sendResponseHeaders(isError ? 500 : 200, 0);
            exchange.getResponseBody().write(answer.getBytes(UTF_8));
            exchange.close();
        });
        server.start();
    }

    @AfterEach
    void stop() throws IOException {
        connections.close();
        server.stop(0);
        scheduler.close();
        catalog.close();
    }

    @Test
    void asksOnceUnderTheCallersCredentialsAndKeepsTheAnswerThroughARestartInAnOutage() {
        AccessPolicy policy = openGateway();
        policy.checkInsert(caller("ann", "right"), INSERT);
        policy.checkInsert(caller("ann", "right"), INSERT);
        assertThat(seen).containsExactly("ann:right CHECK GRANT INSERT ON d.t");

        server.stop(0);
        AccessPolicy restarted = openGateway();
        restarted.checkInsert(caller("ann", "right"), INSERT);
        assertThatThrownBy(() -> restarted.checkInsert(caller("ann", "wrong"), INSERT))
                .hasMessageContaining("not yet confirmed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "Code 516"})
    void aRefusalVoidsTheRememberedAnswer(String refusal) {
        openGateway().checkInsert(caller("ann", "right"), INSERT);
        for (String answer : List.of(refusal, "Code 202")) {
            answers = sql -> answer;
            assertThatThrownBy(() -> openGateway().checkInsert(caller("ann", "right"), INSERT))
                    .isInstanceOf(ShardgateException.class);
        }
    }

    @Test
    void triesTheColumnsOnAServerWithoutCheckGrant() {
        answers = sql -> sql.startsWith("CHECK") ? "Code 62" : sql.contains("(a)") ? "" : "Code 497";
        openGateway().checkInsert(caller("ann", ""), INSERT);
        assertThat(seen).last().isEqualTo("ann: INSERT INTO d.t(a) FORMAT TabSeparated");
    }

    @Test
    void aDeliveryAccountWithoutAPasswordIsLentToNobody() {
        delivery = new DeliveryAccount(new Credentials("writer", ""), true);
        for (Caller caller :
                List.of(caller("writer", ""), caller("writer", "any"), caller("", ""), caller("writer:", ""))) {
            assertThatThrownBy(() -> openGateway().loginOf(caller)).isInstanceOf(ShardgateException.class);
            assertThatThrownBy(() -> openGateway().checkInsert(caller, INSERT)).isInstanceOf(ShardgateException.class);
        }
        assertThat(seen).isEmpty();

        for (ConfiguredLogins.Login login : List.of(
                new ConfiguredLogins.Login("writer", "x", false, false),
                new ConfiguredLogins.Login(null, null, true, false))) {
            assertThatThrownBy(() -> new ConfiguredLogins(Map.of("writer", login), delivery))
                    .hasMessageContaining("the delivery account");
        }
    }

    @Test
    void theDeliveryAccountsNameGoesOnWithTheCallersPasswordAndNeverTheGateways() {
        answers = sql -> "Code 516";
        assertThat(openGateway().loginOf(caller("writer", ""))).isEqualTo(new Credentials("writer", ""));
        assertThatThrownBy(() -> openGateway().checkInsert(caller("writer", ""), INSERT))
                .hasMessageContaining("Authentication failed");
        openGateway().checkInsert(caller("writer", "secret"), INSERT);
        assertThat(seen).containsExactly("writer: CHECK GRANT INSERT ON d.t");
    }

    @Test
    void aGatewayThatWasGivenNoAccountServesTheDefaultUserEvenInAnOutage() {
        delivery = new DeliveryAccount(new Credentials("default", ""), false);
        server.stop(0);
        assertThat(openGateway().loginOf(caller("default", ""))).isEqualTo(new Credentials("default", ""));
        assertThat(openGateway().defaultDatabase(caller("default", ""))).isEqualTo("default");
        openGateway().checkInsert(caller("default", ""), INSERT);
    }

    @Test
    void aGatewayUsersPasswordGoesOnOnlyIfTheLoginSaysSo() {
        AccessPolicy policy = new ConfiguredLogins(
                Map.of(
                        "ann",
                        new ConfiguredLogins.Login("reader", null, false, false),
                        "bob",
                        new ConfiguredLogins.Login(null, null, true, false)),
                delivery);
        assertThat(policy.loginOf(caller("ann", "own"))).isEqualTo(new Credentials("reader", ""));
        assertThat(policy.loginOf(caller("bob", "own"))).isEqualTo(new Credentials("bob", "own"));
        assertThatThrownBy(() -> policy.loginOf(caller("eve", "own"))).hasMessageContaining("has no login");
    }

    @Test
    void aLimitedUserInsertsOnlyIntoOwnTablesAndPassesThroughOnlyIfTheLoginIsTrusted() {
        Caller ann = new Caller(
                new User("ann", Set.of(UserRole.ADMIN), TableGrants.parse(List.of("d.other")), Quota.NONE),
                new Credentials("ann", "own"),
                List.of());
        ConfiguredLogins policy =
                new ConfiguredLogins(Map.of("ann", new ConfiguredLogins.Login("reader", null, false, false)), delivery);
        assertThatThrownBy(() -> policy.checkInsert(ann, INSERT)).hasMessageContaining("needs a grant on d.t");
        assertThatThrownBy(() -> policy.loginOf(ann)).hasMessageContaining("logins.ann.trust-grants=true");

        policy.prepare(Map.of("ann", new ConfiguredLogins.Login("reader", null, false, true)))
                .run();
        assertThat(policy.loginOf(ann)).isEqualTo(new Credentials("reader", ""));
        assertThatThrownBy(() -> policy.checkInsert(ann, INSERT)).hasMessageContaining("needs a grant on d.t");
    }

    private AccessPolicy openGateway() {
        URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        return new CallersOwnAccounts(
                delivery, new Servers(List.of(url), any -> false, connections), new RememberedAnswers(catalog, folder));
    }

    private static Caller caller(String name, String password) {
        return new Caller(new User(name, Set.of(UserRole.ADMIN)), new Credentials(name, password), List.of());
    }
}
