package io.shardgate.e2e.security;

import static io.shardgate.e2e.security.SecuredCluster.as;
import static io.shardgate.e2e.security.SecuredCluster.passwordOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.PrometheusScrape;
import io.shardgate.error.ErrorCode;
import io.shardgate.local.ClusterMember;
import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The native protocol has the TLS, the users, the roles and the metrics of HTTP. */
class NativeAccessTest {
    private static final int DENIED = ErrorCode.ACCESS_DENIED.number();

    @RegisterExtension
    final SecuredCluster cluster = new SecuredCluster();

    @Test
    void aWrongPasswordAndAUserWithoutRolesEndAtTheHello() throws IOException {
        for (ClusterMember member : List.of(cluster.gateway(), cluster.local().node(1, 1))) {
            assertRefused(member, "admin", "wrong", ErrorCode.AUTHENTICATION_FAILED);
            assertRefused(member, "", "", ErrorCode.AUTHENTICATION_FAILED);
            assertRefused(member, "scrape", passwordOf("scrape"), ErrorCode.ACCESS_DENIED);
        }
    }

    @Test
    void eachUserHasTheirRolesAndNoOthers() throws IOException {
        for (ClusterMember member : List.of(cluster.gateway(), cluster.local().node(1, 1))) {
            try (NativeClient reader = logIn(member, "read");
                    NativeClient producer = logIn(member, "insert")) {
                assertThat(insert(reader, "events_local", 401).code()).isEqualTo(DENIED);
                assertThat(reader.query("DROP TABLE events").code()).isEqualTo(DENIED);
                assertThat(producer.query("SELECT id FROM events_local").code()).isEqualTo(DENIED);

                assertThat(reader.query("SELECT count() FROM events_local WHERE id = 401")
                                .rows())
                        .containsExactly("0");
            }
        }
    }

    @Test
    void anInsertAndItsRetryOverHttpAreStoredOnceAndCountedAlike() throws IOException {
        PrometheusScrape before = scrape();
        try (NativeClient producer = logIn(cluster.gateway(), "insert")) {
            insert(producer, "events", 402).orThrow();
            assertThat(insert(producer, "missing", 402).code()).isEqualTo(ErrorCode.UNKNOWN_TABLE.number());
            cluster.run(cluster.gateway(), "INSERT INTO events FORMAT CSV 402");

            PrometheusScrape after = scrape();
            String rows = "shardgate_insert_rows_total";
            assertThat(after.sum(rows) - before.sum(rows)).isEqualTo(2);
            String failures = "shardgate_http_failures_total";
            assertThat(after.sum(failures, "error=UNKNOWN_TABLE") - before.sum(failures, "error=UNKNOWN_TABLE"))
                    .isEqualTo(1);
            assertThat(after.sum("shardgate_tcp_connections")).isPositive();
        }
        assertThat(cluster.run(
                        cluster.gateway(),
                        "SYSTEM FLUSH DISTRIBUTED events; SELECT count() FROM events WHERE id = 402"))
                .isEqualTo("1");
    }

    @Test
    void aCancelIsSeenThroughTls() throws IOException {
        try (NativeClient reader = logIn(cluster.gateway(), "read")) {
            reader.send(reader.packets().query("SELECT sum(number) FROM numbers(1000000000000000)", Map.of()));
            reader.readUntil("Progress").orThrow();

            assertThat(reader.send(ClientPackets.CANCEL)
                            .readUntil("EndOfStream")
                            .packets())
                    .endsWith("EndOfStream");
            assertThat(reader.query("SELECT 1").rows()).containsExactly("1");
        }
    }

    private void assertRefused(ClusterMember member, String user, String password, ErrorCode code) throws IOException {
        try (NativeClient client = cluster.connectNatively(member)) {
            assertThat(client.hello("", user, password).code()).isEqualTo(code.number());
            assertThat(client.isClosedByServer()).isTrue();
        }
    }

    private NativeClient logIn(ClusterMember member, String user) throws IOException {
        NativeClient client = cluster.connectNatively(member);
        client.hello("", user, passwordOf(user)).orThrow();
        return client;
    }

    private PrometheusScrape scrape() {
        return PrometheusScrape.parse(cluster.send(cluster.gateway(), "GET", "/actuator/prometheus", "", as("scrape"))
                .body());
    }

    private static Answer insert(NativeClient client, String table, long id) throws IOException {
        return client.insert(
                "INSERT INTO " + table + " VALUES",
                Map.of(),
                client.packets().rows(List.of("id UInt64"), List.of(List.of(id))));
    }
}
