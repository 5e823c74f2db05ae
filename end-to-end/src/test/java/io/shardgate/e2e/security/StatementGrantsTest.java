package io.shardgate.e2e.security;

import static io.shardgate.e2e.security.SecuredCluster.as;
import static io.shardgate.e2e.security.SecuredCluster.passwordOf;
import static io.shardgate.e2e.security.TwoTeams.SECRETS;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.error.ErrorCode;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.SqlClient;
import io.shardgate.sql.ast.Statement;
import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An admin of some tables tries every kind of statement and every system table, and learns nothing of the others. */
class StatementGrantsTest {
    private static final int DENIED = ErrorCode.ACCESS_DENIED.number();

    /** Each is tried with a table that exists and with one that does not, in the place of {@code {t}}. */
    private static final List<String> ON_A_TABLE = """
            SELECT * FROM {t}
            SELECT salary FROM {t} FINAL LIMIT 0
            SELECT (SELECT max(salary) FROM {t})
            SELECT id FROM own.t_local WHERE id IN (SELECT id FROM {t})
            SELECT * FROM own.t_local AS a JOIN {t} AS b USING id
            WITH inner_rows AS (SELECT * FROM {t}) SELECT * FROM inner_rows
            SELECT id FROM own.t_local UNION ALL SELECT id FROM {t}
            SELECT 1 FROM own.t_local SETTINGS additional_table_filters = {'own.t_local': 'id IN (SELECT id FROM {t})'}
            INSERT INTO {t} VALUES (1, 'a')
            INSERT INTO {t} (* EXCEPT salary) VALUES (1)
            INSERT INTO {t} SELECT * FROM own.t_local
            INSERT INTO own.t_local SELECT * FROM {t}
            DESCRIBE {t}
            EXISTS {t}
            SHOW CREATE TABLE {t}
            CREATE TABLE {t} (id UInt64) ENGINE = Null
            CREATE TABLE IF NOT EXISTS {t} ENGINE = Null AS SELECT 1 AS id
            CREATE TABLE own.made AS {t}
            CREATE TABLE own.made ENGINE = Null EMPTY AS SELECT * FROM {t}
            CREATE TABLE own.made ENGINE = Null EMPTY AS SELECT * FROM own.t_local \
            SETTINGS additional_table_filters = {'own.t_local': 'id IN (SELECT id FROM {t})'}
            CREATE TABLE own.made ENGINE = Distributed(my_cluster, {db}, {name})
            CREATE TABLE own.made (id UInt64) ENGINE = Distributed(my_cluster, '{db}', '{name}', id)
            CREATE VIEW {t} AS SELECT 1
            CREATE VIEW own.made AS SELECT 1 WHERE 1 IN (SELECT id FROM {t})
            CREATE MATERIALIZED VIEW {t} TO own.t_local AS SELECT id FROM mixed.own
            CREATE MATERIALIZED VIEW own.made TO {t} AS SELECT id FROM own.t_local
            CREATE MATERIALIZED VIEW own.made TO own.t_local AS SELECT id FROM {t}
            CREATE MATERIALIZED VIEW own.made ENGINE = ReplicatedMergeTree ORDER BY id POPULATE AS SELECT id FROM {t}
            DROP TABLE IF EXISTS own.absent, {t}
            DROP TABLE {t} SETTINGS check_table_dependencies = 0
            DETACH TABLE IF EXISTS {t}
            ATTACH TABLE IF NOT EXISTS {t}
            UNDROP TABLE {t}
            RENAME TABLE {t} TO own.made
            RENAME TABLE own.t_local TO {t}
            EXCHANGE TABLES own.t_local AND {t}
            EXCHANGE TABLES {t} AND own.t_local
            ALTER TABLE {t} ADD COLUMN salary String
            ALTER TABLE own.t_local MODIFY QUERY SELECT id FROM {t}
            DELETE FROM {t} WHERE id = 1
            DELETE FROM own.t_local WHERE id IN (SELECT id FROM {t})
            ALTER TABLE own.t_local UPDATE note = (SELECT max(salary) FROM {t}) WHERE 1
            KILL MUTATION WHERE 1 IN (SELECT id FROM {t})
            KILL QUERY WHERE 1 IN (SELECT id FROM {t}) TEST
            TRUNCATE TABLE IF EXISTS {t}
            ALTER TABLE {t} DROP PARTITION 1
            ALTER TABLE own.t_local ATTACH PARTITION 1 FROM {t}
            ALTER TABLE own.t_local REPLACE PARTITION 1 FROM {t}
            ALTER TABLE own.t_local MOVE PARTITION 1 TO TABLE {t}
            OPTIMIZE TABLE {t}
            SYSTEM STOP MERGES {t}
            SYSTEM SYNC REPLICA {t}
            SYSTEM FLUSH DISTRIBUTED {t}
            SYSTEM STOP DISTRIBUTED SENDS {t}
            """.lines().toList();

    private static final List<String> ON_A_DATABASE = List.of(
            "USE {db}",
            "SHOW TABLES FROM {db}",
            "CREATE DATABASE IF NOT EXISTS {db}",
            "DROP DATABASE IF EXISTS {db}",
            "RENAME DATABASE {db} TO own",
            "RENAME DATABASE own TO {db}");

    private static final List<String> ON_MORE_THAN_IS_GRANTED = List.of(
            "SYSTEM STOP MERGES",
            "SYSTEM STOP DISTRIBUTED SENDS",
            "SYSTEM RESTORE REPLICA own.t_local",
            "SYSTEM DROP REPLICA 'absent'",
            "DROP DATABASE mixed",
            "CREATE VIEW own.made AS SELECT name FROM system.tables");

    private static final List<String> ALLOWED = List.of(
            "SHOW DATABASES",
            "SHOW TABLES FROM mixed",
            "SET insert_deduplicate = 0",
            "SYSTEM FLUSH LOGS",
            "KILL QUERY WHERE 1 TEST");

    @Order(1)
    @RegisterExtension
    final SecuredCluster cluster = new SecuredCluster();

    @Order(2)
    @RegisterExtension
    final TwoTeams teams = new TwoTeams(cluster);

    @Test
    void everyKindOfStatementIsRefusedAlikeWhetherOrNotTheTableExists() throws IOException {
        for (ClusterMember member : teams.gatewayAndNode()) {
            try (NativeClient client = cluster.connectNatively(member)) {
                client.hello("", "team", passwordOf("team")).orThrow();
                for (String sql : ON_A_TABLE) {
                    assertRefusedAlike(member, client, sql.replace("{t}", "{db}.{name}"), "{db}", "{name}", "t_local");
                    assertRefusedAlike(member, client, sql.replace("{t}", "{db}.{name}"), "{name}", "{db}", "mixed");
                }
                for (String sql : ON_A_DATABASE) {
                    assertRefusedAlike(member, client, sql, "{db}", "{name}", "");
                }
                ON_MORE_THAN_IS_GRANTED.forEach(
                        sql -> assertThat(answer(member, "/", sql)).as(sql).startsWith("403"));
                ALLOWED.forEach(sql ->
                        assertThat(answer(member, "/", sql)).startsWith("200").doesNotContain(SECRETS));
            }
            for (String sql : List.of("SET limit = 0", "SHOW TABLES", "EXISTS t_local", "SELECT 1")) {
                assertThat(answer(member, "/?database=covert", sql).replace("covert", "absent"))
                        .isEqualTo(answer(member, "/?database=absent", sql));
            }
        }
        assertThat(Stream.of(ON_A_TABLE, ON_A_DATABASE, ON_MORE_THAN_IS_GRANTED, ALLOWED)
                        .flatMap(List::stream))
                .<Class<?>>extracting(sql -> AccessTest.kindOf(sql.replaceAll("\\{(t|db|name)}", "x")))
                .containsAll(AccessTest.kindsOf(Statement.class).toList());
        assertThat(teams.asAdmin("SELECT count() FROM covert.t")).isEqualTo("2");
    }

    @Test
    void noOtherWayToNameATableTellsWhetherItExists() {
        for (String sql : List.of(
                "SELECT 1 WHERE 1 IN covert.t_local",
                "SELECT * FROM viewIfPermitted(SELECT id FROM covert.t_local ELSE null('id UInt64'))",
                "SELECT * FROM view(SELECT * FROM covert.t_local)",
                "SELECT * FROM merge('covert', 't_local')",
                "SELECT * FROM cluster(my_cluster, covert.t_local)",
                "SELECT covert.t_local.id FROM own.t",
                "CREATE TABLE own.made (id UInt64 DEFAULT (SELECT max(id) FROM covert.t_local)) ENGINE = Null",
                "ALTER TABLE own.t_local ADD CONSTRAINT c CHECK id IN (SELECT max(id) FROM covert.t_local)",
                "ALTER TABLE own.t_local DROP PARTITION (SELECT max(id) FROM covert.t_local)",
                "INSERT INTO own.t_local VALUES ((SELECT max(id) FROM covert.t_local), '')",
                "KILL MUTATION WHERE database = 'covert' TEST")) {
            String answer = answer(cluster.gateway(), "/", sql);
            assertThat(answer.replace("covert", "absent"))
                    .as(sql)
                    .isEqualTo(answer(cluster.gateway(), "/", sql.replace("covert", "absent")));
        }
    }

    @Test
    void everySystemTableLeavesOutTheOtherTeam() {
        teams.leaveTracesOf("covert", "classified");
        teams.leaveTracesOf("own", "plain");
        for (ClusterMember member : teams.gatewayAndNode()) {
            List<String> withSecrets = new ArrayList<>();
            for (String table : cluster.run(member, "SHOW TABLES FROM system").split("\n", -1)) {
                String sql = "SELECT * FROM system." + table + " LIMIT 20000";
                String all = cluster.run(member, sql);
                String visible = SqlClient.checked(cluster.send(member, "POST", "/", sql, as("watcher")))
                        .body();
                assertThat(visible).as(table).doesNotContain(SECRETS);
                assertThat(visible.isEmpty()).as("%s has no rows", table).isEqualTo(all.isEmpty());
                if (all.contains("covert")) {
                    withSecrets.add(table);
                }
            }
            assertThat(withSecrets)
                    .contains("tables", "columns", "completions", "dropped_tables", "detached_tables", "parts")
                    .contains("databases", "detached_parts", "mutations", "replicas", "deduplication");
        }
    }

    @Test
    void aTeamManagesItsOwnTables() {
        teams.run("team", """
                USE own;
                CREATE TABLE totals_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE totals AS totals_local ENGINE = Distributed(my_cluster, currentDatabase(), totals_local, id);
                CREATE MATERIALIZED VIEW feed TO totals_local AS SELECT id FROM t_local;
                CREATE VIEW ids AS SELECT id FROM totals WHERE id IN (SELECT number FROM system.numbers LIMIT 10);
                INSERT INTO t VALUES (7, 'new'), (8, 'new');
                SYSTEM FLUSH DISTRIBUTED t;
                DELETE FROM totals_local WHERE id IN (SELECT id + 7 FROM t WHERE id = 1);
                CREATE OR REPLACE TABLE mixed.own ENGINE = ReplicatedMergeTree ORDER BY id AS SELECT id FROM ids;
                RENAME TABLE ids TO renamed; DROP VIEW renamed; UNDROP TABLE renamed
                """);
        assertThat(teams.run("team", "SELECT id FROM mixed.own")).isEqualTo("7");
        assertThat(teams.send("team", "ALTER TABLE own.t_local DROP COLUMN absent")
                        .body())
                .contains("absent")
                .doesNotContain("privileges");
    }

    @Test
    void aGrantOnADistributedTableIsEnoughToInsertAndToRead() {
        teams.run("producer", "INSERT INTO own.t SETTINGS distributed_foreground_insert = 1 VALUES (7, 'new')");
        SqlClient.checked(teams.insert("producer", "own/t", "8,new", "?distributed_foreground_insert=1"));
        assertThat(teams.run("producer", "SELECT id FROM own.t WHERE note = 'new' ORDER BY id"))
                .isEqualTo("7\n8");
        assertThat(teams.send("producer", "SELECT id FROM own.t_local").statusCode())
                .isEqualTo(403);
    }

    @Test
    void aTableThatAnAdminHasLinkedToTheOtherTeamLeadsNoFurther() {
        teams.asAdmin("""
                CREATE TABLE own.window (id UInt64) ENGINE = Distributed(my_cluster, covert, t_local, id);
                CREATE VIEW own.peek AS SELECT id FROM covert.t_local;
                CREATE VIEW own.names AS SELECT name FROM system.columns;
                CREATE TABLE own.all_peek AS own.peek ENGINE = Distributed(my_cluster, own, peek);
                CREATE TABLE own.all_names AS own.names ENGINE = Distributed(my_cluster, own, names);
                CREATE MATERIALIZED VIEW own.feed TO mixed.covert AS SELECT id FROM own.t_local;
                CREATE MATERIALIZED VIEW covert.audit TO mixed.covert AS SELECT id, note AS salary FROM mixed.own;
                CREATE TABLE own.gone AS own.window; DROP TABLE own.gone
                """);
        assertThat(teams.run("team", "SELECT max(id) FROM own.window")).isEqualTo("2");
        assertThat(teams.run("team", "SELECT name FROM own.names"))
                .contains("note")
                .doesNotContain(SECRETS);
        assertThat(teams.send("team", "SELECT * FROM own.peek").statusCode()).isEqualTo(403);
        for (String sql : List.of(
                "SELECT * FROM own.all_peek",
                "SELECT * FROM own.all_names",
                "ALTER TABLE own.window ADD COLUMN salary String",
                "CREATE TABLE own.made AS own.window",
                "CREATE TABLE own.made (name String) ENGINE = Distributed(my_cluster, own, names)",
                "CREATE MATERIALIZED VIEW own.made TO own.window AS SELECT id FROM mixed.own",
                "ALTER TABLE own.feed DROP PARTITION 1",
                "UNDROP TABLE own.gone",
                "DROP DATABASE own",
                "ALTER TABLE mixed.own DROP COLUMN note",
                "ALTER TABLE mixed.own RENAME COLUMN note TO remark",
                "ALTER TABLE mixed.own DROP COLUMN note, DELETE WHERE id = 1")) {
            HttpResponse<String> answer = teams.send("team", sql);
            assertThat(answer.statusCode()).as(sql).isEqualTo(403);
            assertThat(answer.body()).as(sql).doesNotContain(SECRETS);
        }
    }

    @Test
    void openConnectionsAndSessionsHaveTheRightsThatTheirUserHasNow() throws IOException {
        String session = "/?session_id=rights";
        try (NativeClient client = cluster.connectNatively(cluster.gateway())) {
            client.hello("own", "team", passwordOf("team")).orThrow();
            assertThat(client.query("SELECT count() FROM t").rows()).containsExactly("2");
            assertThat(answer(cluster.gateway(), session, "USE own; SELECT count() FROM t"))
                    .isEqualTo("200 2\n");

            cluster.setOtherUsers(Map.of("team", List.of("roles=read", "tables=own.t_local")));
            assertThat(client.query("SELECT count() FROM t").code()).isEqualTo(DENIED);
            assertThat(client.query("TRUNCATE t_local").code()).isEqualTo(DENIED);
            assertThat(answer(cluster.gateway(), session, "SELECT count() FROM t"))
                    .startsWith("403");
            assertThat(answer(cluster.gateway(), session, "SELECT count() FROM t_local"))
                    .isEqualTo("200 2\n");

            cluster.setOtherUsers(Map.of());
            assertThat(client.query("SELECT 1").code()).isEqualTo(ErrorCode.AUTHENTICATION_FAILED.number());
            assertThat(answer(cluster.gateway(), session, "SELECT 1")).startsWith("401");
        }
    }

    /** Puts the other team's name and an unused one for {@code varied}, and {@code value} for {@code fixed}. */
    private void assertRefusedAlike(
            ClusterMember member, NativeClient client, String template, String varied, String fixed, String value)
            throws IOException {
        String sql = template.replace(fixed, value);
        String existing = answer(member, "/", sql.replace(varied, "covert"));
        assertThat(existing).as(sql).startsWith("403 Code: 497.");
        assertThat(existing.replace("covert", "absent"))
                .as(sql)
                .isEqualTo(answer(member, "/", sql.replace(varied, "absent")))
                .doesNotContain(SECRETS);
        Answer natively = client.query(sql.replace(varied, "covert"));
        assertThat(natively.code()).as(sql).isEqualTo(DENIED);
        assertThat(existing).as(sql).contains(natively.text().replace("DB::Exception: ", ""));
    }

    private String answer(ClusterMember member, String target, String sql) {
        HttpResponse<String> response = cluster.send(member, "POST", target, sql, as("team"));
        return response.statusCode() + " " + response.body();
    }
}
