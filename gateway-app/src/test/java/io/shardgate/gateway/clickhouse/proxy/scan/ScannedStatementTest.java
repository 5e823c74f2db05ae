package io.shardgate.gateway.clickhouse.proxy.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.auth.Permission;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScannedStatementTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "insert into t values (1)",
                "\uFEFF\u00A0InSeRt\u2003INTO t FORMAT CSV\n'unclosed $a$",
                "/* a /* SELECT */ b */ -- SELECT\n# SELECT\n// SELECT\nINSERT/**/INTO`t`VALUES(1)",
                "INSERT INTO select VALUES (1)",
                "INSERT INTO TABLE with.select (select, with) SETTINGS select = with, with = 1 FORMAT Unknown",
                "INSERT INTO t (select) VALUES (1)",
                "INSERT INTO {select:Identifier}.{with:Identifier} VALUES (1)",
                "INSERT INTO “a SELECT b” SETTINGS log_comment = $x$ SELECT $x$, a = ‘ SELECT ’, b = '\\' SELECT '' ' VALUES (1)",
                "INSERT INTO t FROM INFILE 'x.csv'",
                "INSERT INTO t",
                "system flush distributed t",
                "SYSTEM STOP DISTRIBUTED SENDS",
                "SELECT count() FROM (SELECT * FROM `system`.distribution_queue)",
                "SELECT * FROM numbers(1), system.distribution_queue",
                "DESCRIBE TABLE system.distribution_queue"
            })
    void keepsInsertsWithDataAndWhatConcernsTheQueue(String sql) {
        assertThat(scan(sql).kind()).isEqualTo(StatementKind.OURS);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO FUNCTION remote('a', d.t) VALUES (1)",
                "INSERT INTO TABLE FUNCTION file('a') PARTITION BY x FORMAT CSV\n1",
                "INSERT INTO t SELECT * FROM Input /**/ ('a UInt8') FORMAT CSV\n'",
                "WITH i AS (SELECT * FROM `input`('a UInt8')) INSERT INTO t SELECT * FROM i FORMAT CSV\n1",
                "WITH 1 AS x INSERT INTO t VALUES (x)",
                "INSERT INTO t SELECT 1 PARALLEL WITH INSERT INTO t VALUES (1)"
            })
    void refusesRowsThatItCannotQueue(String sql) {
        assertThatThrownBy(() -> scan(sql)).hasMessageContaining("cannot be queued");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT version(), timezone()                                                  | READ          | DESCRIBE
            SELECT name, value, readonly as readonly FROM system.settings LIMIT 10000     | READ          | DESCRIBE
            SELECT 'INSERT INTO t VALUES (1)', $$FROM t$$ FROM numbers(3)                 | READ          | DESCRIBE
            DESCRIBE TABLE d.t FORMAT TSKV                                                | READ          | DESCRIBE
            SHOW FULL TABLES FROM d LIKE 't'                                              | READ          | DESCRIBE
            SELECT * FROM t                                                               | READ          | READ
            SELECT * FROM system.one, t                                                   | READ          | READ
            SELECT 1 IN t                                                                 | READ          | READ
            SELECT dictGet('d', 'a', 1)                                                   | READ          | READ
            DESCRIBE (SELECT * FROM t)                                                    | READ          | READ
            SHOW PROCESSLIST                                                              | READ          | READ
            SELECT * FROM clusterAllReplicas(c, system.distribution_queue)                | READ          | READ
            SELECT * FROM distribution_queue                                              | READ          | READ
            EXPLAIN AST INSERT INTO t VALUES (1)                                          | READ          | READ
            SET max_threads = 1                                                           | SESSION       | DESCRIBE
            INSERT INTO t (a) SETTINGS a = 1 SELECT * FROM values(1) FORMAT Null          | INSERT_SELECT | INSERT READ
            INSERT INTO values (SELECT 1)                                                 | INSERT_SELECT | INSERT READ
            INSERT INTO FUNCTION file('a') SELECT 1                                       | INSERT_SELECT | INSERT READ
            WITH 1 AS x INSERT INTO t SELECT x                                            | INSERT_SELECT | INSERT READ
            SELECT 1 PARALLEL WITH DROP TABLE t                                           | CHANGE        | ADMINISTER
            SET DEFAULT ROLE r TO u                                                       | CHANGE        | ADMINISTER
            GRANT INSERT ON t TO u                                                        | CHANGE        | ADMINISTER
            SYSTEM FLUSH LOGS                                                             | CHANGE        | ADMINISTER
            something new                                                                 | CHANGE        | ADMINISTER
            """)
    void passesOnTheRestUnderTheRolesThatItNeeds(String sql, StatementKind kind, String permissions) {
        assertThat(scan(sql).kind()).isEqualTo(kind);
        assertThat(scan(sql).permissions(Map.of())).map(Permission::name).containsExactly(permissions.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource({
        "dialect, polyglot, ADMINISTER",
        "implicit_table_at_top_level, t, READ",
        "additional_table_filters, {}, READ",
        "additional_result_filter, 1 IN t, READ"
    })
    void aSettingThatChangesWhatStatementsDoNeedsItsOwnRole(String name, String value, Permission needed) {
        assertThat(scan("SELECT 1").permissions(Map.of(name, value))).contains(needed);
        assertThat(scan("SET a = 1, `" + name + "` = $$" + value + "$$").permissions(Map.of()))
                .contains(needed);
    }

    @Test
    void clickHousesOwnDialectNeedsNoFurtherRole() {
        assertThat(scan("SELECT 1").permissions(Map.of("dialect", "clickhouse", "max_threads", "1")))
                .containsExactly(Permission.DESCRIBE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE engine", "DROP TABLE a, d.engine", "CREATE OR REPLACE TABLE engine (a UInt8)"})
    void findsATableThatIsNamedLikeAKeyword(String sql) {
        assertThat(scan(sql).names("d", Map.of())).accepts(new TableName("d", "engine"));
    }

    @Test
    void endsAtTheFirstSemicolonOutsideQuotesAndComments() {
        String first = "SELECT ';', $a$;$$;$a$, ‘;’ AS “;”, `;` /* ; */ -- ;\n";
        assertThat(scan(first + "; SELECT 2").length()).isEqualTo(first.getBytes(UTF_8).length);
    }

    @Test
    void findsTheTablesThatAChangeNames() {
        TableName table = new TableName("d", "t");
        assertThat(List.of(
                        "TRUNCATE t", "DROP TABLE a, `d`.t", "DROP DATABASE d", "RENAME TABLE d.{p:Identifier} TO u"))
                .allMatch(sql -> scan(sql).names("d", Map.of("p", "t")).test(table));
        assertThat(List.of(
                        "TRUNCATE e.t",
                        "DROP TABLE d.u",
                        "DROP DATABASE t",
                        "CREATE OR REPLACE VIEW v AS SELECT 1 FROM t"))
                .noneMatch(sql -> scan(sql).names("d", Map.of()).test(table));
    }

    private static ScannedStatement scan(String sql) {
        byte[] bytes = sql.getBytes(UTF_8);
        return new ScannedStatement(at -> at < bytes.length ? bytes[at] & 0xFF : -1, Set.of("distribution_queue"), "d");
    }
}
