package io.shardgate.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.shardgate.querylog.AuditLog;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.LoggerFactory;

/** Who sees and kills whose statements, and what is logged of those who are not let in. */
@Tag("slow")
class QueryLogAccessTest {
    private static final String ENDLESS = "SELECT max(number) FROM system.numbers";

    @RegisterExtension
    final SecuredCluster cluster = new SecuredCluster();

    @Test
    void refusalsAreLoggedWithoutPasswordsAndShownOnlyToThoseWhoMayRead() throws IOException {
        cluster.setOtherUsers(Map.of("team", List.of("roles=admin", "tables=team.*")));
        send("read", "POST", "/api/v1/tables/default/events/rows?log_comment=refusals", "{}");
        send("insert", "POST", "/?log_comment=refusals", "DROP TABLE events");
        send("team", "POST", "/?log_comment=refusals", "CREATE USER u IDENTIFIED BY 'hunter2'");
        cluster.send(
                cluster.gateway(), "POST", "/?log_comment=refusals&user=hunter2&password=hunter2&query=SELECT+1", "");
        try (NativeClient client = cluster.connectNatively(cluster.gateway())) {
            client.hello("", "hunter2", "hunter2");
        }
        String refusals = "SELECT user, exception_code, tables FROM system.query_log WHERE log_comment = 'refusals'"
                + " ORDER BY event_time_microseconds";

        assertThat(sql("read", refusals).lines())
                .containsExactly(
                        "read\t497\t['default.events']",
                        "insert\t497\t['default.events']",
                        "team\t48\t[]",
                        "\t516\t[]");
        assertThat(sql("insert", refusals).lines()).containsExactly("insert\t497\t['default.events']");
        assertThat(sql("team", refusals).lines()).containsExactly("team\t48\t[]");
        assertThat(send("team", "GET", "/api/v1/failures", "").body())
                .contains("NOT_IMPLEMENTED")
                .doesNotContain("\"insert\"");
        assertThat(sql(
                        "read",
                        "SELECT DISTINCT user FROM system.query_log WHERE interface = 1 AND exception_code = 516"))
                .isEqualTo("\n");
        assertThat(sql("admin", "SELECT * FROM system.query_log")).doesNotContain("hunter2", "pässword");
    }

    @Test
    void aQueryIsKilledOnlyByItsUserOrAnAdminOfAllTables() throws IOException {
        cluster.setOtherUsers(Map.of("team", List.of("roles=admin", "tables=team.*")));
        String kill = "KILL QUERY WHERE query_id = 'endless' SYNC";
        for (String killer : List.of("insert", "admin")) {
            CompletableFuture<HttpResponse<String>> answer = CompletableFuture.supplyAsync(
                    () -> send("insert", "POST", "/?query_id=endless", ENDLESS), task -> new Thread(task).start());
            await().until(() ->
                    sql("read", "SELECT query FROM system.processes").contains(ENDLESS));

            assertThat(sql("read", kill)).contains("ACCESS_DENIED");
            assertThat(sql("team", kill)).isEmpty();
            assertThat(send("team", "GET", "/api/v1/queries", "").body()).doesNotContain("endless");
            assertThat(sql(killer, kill)).startsWith("finished\tendless\tinsert");
            assertThat(answer.join().body()).contains("QUERY_WAS_CANCELLED");
        }
    }

    @Test
    void theOrdinaryLogSaysWhoChangedAndDiscardedWhat() {
        Logger logger = (Logger) LoggerFactory.getLogger(AuditLog.class);
        ListAppender<ILoggingEvent> lines = new ListAppender<>();
        lines.start();
        logger.setLevel(Level.INFO);
        logger.addAppender(lines);
        try {
            send("admin", "POST", "/?query_id=a%0Ab", "DROP TABLE IF EXISTS `x\"\nINFO forged`");
            // Refusals get only so many lines a second, and other tests cause some.
            await().untilAsserted(() -> {
                send("admin", "DELETE", "/api/v1/parked/absent?force=true&password=hunter2", "");
                cluster.send(cluster.gateway(), "GET", "/api/v1/queues", "", SecuredCluster.basic("admin", "hunter2"));
                synchronized (lines) {
                    assertThat(lines.list.stream().map(ILoggingEvent::getFormattedMessage))
                            .contains(
                                    "User \"admin\" at 127.0.0.1 ran \"DROP TABLE IF EXISTS `x\\\"\\nINFO forged`\" in \"default\" as query \"a\\nb\": done")
                            .anyMatch(
                                    line -> line.startsWith(
                                            "User \"admin\" at 127.0.0.1 called \"DELETE /api/v1/parked/absent?force=true&password=[HIDDEN]\""))
                            .anyMatch(line -> line.startsWith("A login from 127.0.0.1 failed"));
                }
            });
        } finally {
            logger.detachAppender(lines);
            logger.setLevel(null);
        }
    }

    private String sql(String user, String sql) {
        return send(user, "POST", "/", sql).body();
    }

    private HttpResponse<String> send(String user, String method, String target, String body) {
        return cluster.send(cluster.gateway(), method, target, body, SecuredCluster.as(user));
    }
}
