package io.shardgate.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.http.ErrorResponseAdvice;
import io.shardgate.http.RequestUser;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementServerProperties;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The real web server and security configuration, with users and a management port, in front of one stub route. */
class SecuredServerTest {
    /** The hash of "swordfish", which is every user's password. */
    private static final String SHA_256 = "b9f195c5cc7ef6afadbfbc42892ad47d3b24c6bc94bb510c4564a90a14e8b799";

    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private static ConfigurableApplicationContext app;
    private static String main;
    private static String management;

    @RestController
    @EnableAutoConfiguration
    @Import({SecurityConfiguration.class, WebServerConfiguration.class, ErrorResponseAdvice.class})
    static class App {
        @PostMapping("/")
        String echo(HttpServletRequest request) throws IOException {
            return RequestUser.of(request).name() + " sent "
                    + new String(request.getInputStream().readAllBytes(), UTF_8);
        }

        @Bean
        HealthIndicator insertsHealthIndicator() {
            return () -> ComponentHealth.degradedBy(List.of("a secret row"));
        }
    }

    @BeforeAll
    static void start(@TempDir Path folder) {
        Map<String, Object> properties = new HashMap<>(Map.of(
                "server.port",
                0,
                "management.server.port",
                0,
                "management.endpoint.health.validate-group-membership",
                false,
                "shardgate.data-dir",
                folder.toString(),
                "shardgate.security.cluster-secret",
                "x".repeat(16),
                "logging.level.root",
                "warn"));
        for (String role : List.of("insert", "read")) {
            properties.put("shardgate.security.users." + role + ".password-hash", SHA_256);
            properties.put("shardgate.security.users." + role + ".roles", role);
        }
        app = ApplicationDefaults.builder(App.class, properties).run();
        main = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
        management = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.management.port");
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void healthAndMetricsMoveToTheManagementPortOnTheSameAddress() throws Exception {
        for (String path : List.of("/actuator/health", "/actuator/prometheus")) {
            assertThat(send(as("read", management + path)).statusCode())
                    .as(path)
                    .isEqualTo(200);
            assertThat(send(as("read", main + path)).statusCode()).as(path).isEqualTo(404);
        }
        assertThat(send(post(as("insert", management + "/"), "rows")).statusCode())
                .isEqualTo(404);
        assertThat(app.getBean(ManagementServerProperties.class).getAddress().getHostAddress())
                .isEqualTo("127.0.0.1");
    }

    @Test
    void theManagementPortHasTheSameRules() throws Exception {
        HttpResponse<String> anonymous = send(request(management + "/actuator/prometheus"));
        assertThat(anonymous.statusCode()).isEqualTo(401);
        assertThat(anonymous.body()).startsWith("Code: 516. DB::Exception: Credentials are needed");

        HttpResponse<String> unlisted = send(as("read", management + "/actuator"));
        assertThat(unlisted.statusCode()).isEqualTo(403);
        assertThat(unlisted.body()).contains("read: Not enough privileges. This needs the role admin");

        for (String path : List.of("/actuator/health", "/actuator/health/readiness")) {
            assertThat(send(request(management + path)).body())
                    .contains("DEGRADED")
                    .doesNotContain("a secret row");
            assertThat(send(as("insert", management + path)).body())
                    .contains("DEGRADED")
                    .doesNotContain("a secret row");
            assertThat(send(as("read", management + path)).body()).contains("a secret row");
        }
    }

    @Test
    void aRefusalNamesTheRoleThatIsMissing() throws Exception {
        assertThat(send(post(as("read", main + "/api/v1/tables/db/t/rows"), "")).body())
                .contains("\"code\":497", "read: Not enough privileges. This needs the role insert");
    }

    @Test
    void credentialsInTheUrlLeaveAFormBodyUnread() throws Exception {
        HttpRequest.Builder form = request(main + "/?user=insert&password=swordfish")
                .header("Content-Type", "application/x-www-form-urlencoded");

        assertThat(send(post(form, "user=read&a=b")).body()).isEqualTo("insert sent user=read&a=b");
    }

    @Test
    void credentialsThatAreNotUtf8AreABadRequest() throws Exception {
        HttpResponse<String> response = send(post(request(main + "/?user=insert&password=%FF"), ""));

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).startsWith("Code: 36.");
    }

    @Test
    void springSecurityAddsNoCookieNoUserAndNoMeter() throws Exception {
        for (HttpRequest.Builder request : List.of(request(main + "/console/"), post(as("read", main + "/"), ""))) {
            assertThat(send(request).headers().firstValue("Set-Cookie")).isEmpty();
        }
        assertThat(app.getBeansOfType(UserDetailsService.class)).isEmpty();
        assertThat(send(as("read", management + "/actuator/prometheus")).body())
                .contains("jvm_memory_used_bytes")
                .doesNotContain("spring_security", "http_server_requests");
    }

    private static HttpRequest.Builder request(String url) {
        return HttpRequest.newBuilder(URI.create(url));
    }

    private static HttpRequest.Builder as(String user, String url) {
        return request(url)
                .header(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString((user + ":swordfish").getBytes(UTF_8)));
    }

    private static HttpRequest.Builder post(HttpRequest.Builder request, String body) {
        return request.POST(HttpRequest.BodyPublishers.ofString(body));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
