package io.shardgate.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.ClusterMember;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What reaches {@code system.query_log}, on real gateways and nodes. */
class LoggedStatementsTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;

    @BeforeEach
    void createTables() {
        gateway = cluster.gateway();
        gateway.run("CREATE TABLE t_local (id UInt64, note String) ENGINE = MergeTree ORDER BY id;"
                + "CREATE TABLE t AS t_local ENGINE = Distributed(default, currentDatabase(), t_local, id)");
    }

    @Test
    void hasEachStatementOfAScriptWithItsOriginAndItsOutcome() {
        gateway.with("query_id", cluster.database())
                .with("log_comment", "nightly")
                .refusalOf("SELECT number FROM numbers(3); SELECT 1 SETTINGS log_queries = 0;"
                        + " INSERT INTO t SELECT number, 'private' FROM numbers(5); SELECT * FROM absent");
        gateway.run("SYSTEM FLUSH LOGS");

        assertThat(logged(
                        gateway,
                        "type, query_kind, query, result_rows, written_rows, exception_code, tables",
                        "log_comment = 'nightly'"))
                .containsExactly(
                        "QueryFinish|Select|SELECT number FROM numbers(3)|3|0|0|[]",
                        "QueryFinish|Insert|INSERT INTO t SELECT number, ? FROM numbers(?)|0|5|0|['DB.t']",
                        "ExceptionBeforeStart|Select|SELECT * FROM absent|0|0|60|['DB.absent']");
        assertThat(logged(
                        gateway,
                        "user, address, interface, query_id, Settings['log_comment'], event_date = toDate(event_time)",
                        "exception_code = 60"))
                .containsExactly("default|::ffff:127.0.0.1|2|DB|nightly|1");
    }

    @Test
    void sumsSuccessfulInsertsAndKeepsEachFailedOneWithoutItsRows() {
        for (int id = 0; id < 10; id++) {
            gateway.run("INSERT INTO t VALUES (" + id + ", 'private')");
            gateway.postRows("t", "{\"id\": " + (100 + id) + "}\n{\"id\": 0}");
        }
        gateway.postRows("t", "{\"id\": \"seven\", \"note\": \"private\"}");
        gateway.postRows("t", "{\"id\" 1, \"note\": \"private\"}");
        gateway.with("no_such_setting", "private").postRows("t", "{}");
        gateway.refusalOf("INSERT INTO t FORMAT CSV 1,private,private");
        gateway.refusalOf("INSERT INTO t VALUS (1, 'private')");
        gateway.postRows("invented", "{}");

        assertThat(gateway.run("SELECT sum(statements), sum(written_rows), count() < 20 FROM system.query_log WHERE"
                        + " type = 'QueryFinish' AND query_kind = 'Insert' AND current_database = currentDatabase()"))
                .isEqualToIgnoringNewLines("20\t30\t1");
        List<String> failures =
                logged(gateway, "tables[1], exception_code, query, exception, Settings", "exception_code != 0");
        assertThat(failures).hasSize(6).noneMatch(line -> line.contains("private"));
        assertThat(failures.subList(0, 5)).allMatch(line -> line.startsWith("DB.t|"));
        assertThat(failures.get(0)).contains("seven");
        assertThat(gateway.call("GET", "/actuator/prometheus").body())
                .containsPattern(
                        "shardgate_statement_failures_total.*kind=\"insert\",table=\"" + cluster.database() + ".t\"")
                .doesNotContain("invented");
    }

    @Test
    void coversAllGatewaysAndLastsThroughARestart() {
        Producer second = cluster.secondGateway();
        second.postRows("t", "{\"id\": \"seven\"}");
        gateway.postRows("t", "{\"id\": \"eight\"}");
        ClusterMember member = cluster.local().gateway("second-gateway");
        member.close();
        member.start();

        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(logged(gateway, "hostname", "exception_code = 72"))
                        .hasSize(2)
                        .doesNotHaveDuplicates());
        await().untilAsserted(() -> assertThat(gateway.get("/api/v1/failures").get("failures"))
                .filteredOn(group -> group.get("database").asString().equals(cluster.database()))
                .singleElement()
                .satisfies(group -> assertThat(group.get("count").asInt()).isEqualTo(2)));
    }

    @Test
    void aNodeLogsItsOwnClientsAndNotTheGatewaysQueries() {
        gateway.count("t");
        for (int replica = 1; replica <= TestCluster.REPLICAS; replica++) {
            Producer node = cluster.node(1, replica);
            node.run("INSERT INTO t_local VALUES (1, '')");

            assertThat(node.run("SELECT query FROM system.query_log WHERE has(databases, currentDatabase())"))
                    .isEqualToIgnoringNewLines("INSERT INTO t_local VALUES");
        }
    }

    private List<String> logged(Producer server, String columns, String condition) {
        return server.run("SELECT " + columns + " FROM system.query_log WHERE current_database = currentDatabase() AND "
                        + "event_time > now() - INTERVAL 1 HOUR AND " + condition
                        + " ORDER BY event_time_microseconds SETTINGS log_queries = 0 FORMAT TSVRaw")
                .replace(cluster.database(), "DB")
                .replace('\t', '|')
                .lines()
                .toList();
    }
}
