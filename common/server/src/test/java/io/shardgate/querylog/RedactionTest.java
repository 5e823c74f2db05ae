package io.shardgate.querylog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.parser.ScriptReader;
import io.shardgate.sql.parser.SqlParser;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In every case, {@code hunter2} stands for a password or a row. */
class RedactionTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM remote('host', db.t, 'user', 'hunter2')",
                "SELECT * FROM remoteSecure /* c */ ('host', db.t, 'user', 'it''s \\' hunter2')",
                "SELECT * FROM `s3`('bucket', 'key', 'hunter2')",
                "SELECT * FROM s3Cluster('c', 'bucket', 'key', $x$hunter2$x$)",
                "SELECT * FROM mysql('host', 'db', 't', 'user', \"hunter2\")",
                "SELECT * FROM remote('host', db.t, 'user', hunter2)",
                "SELECT decrypt('aes-128-ecb', x, 'hunter2') FROM t",
                "SELECT 'https://user:hunter2@host/'",
                "SELECT 'host=h password=hunter2'",
                "SELECT 1 -- the password is hunter2",
                "SELECT 1 /* /* */ password hunter2 */",
                "SELECT 1 SETTINGS SQL_password = 'hunter2', log_comment = 'pwd=hunter2'",
                "SELECT 1 SETTINGS s3_secret = hunter2",
                "SELECT * FROM remote('host', db.t, 'user', 'hunter2",
                "CREATE USER u IDENTIFIED WITH sha256_password BY 'hunter2'",
                "CREATE USER u IDENTIFIED BY hunter2",
                "CREATE USER u IDENTIFED BY 'hunter2'",
                "CREAT USER u IDENTIFIED BY 'hunter2'",
                "CREATE TABLE t (a UInt8) ENGINE = PostgreSQL('host', 'db', 't', 'user', 'hunter2')",
                "CREATE NAMED COLLECTION c AS k = 'hunter2'",
                "BACKUP TABLE t TO S3('url', 'key', 'hunter2')",
                "SET param_name = 'hunter2'",
                "SET param_name = hunter2",
                "INSERT INTO t VALUES ('hunter2')",
                "INSERT INTO t VALUS ('hunter2')",
                "INSERT INTO t\nhunter2,1",
                "INSERT t FORMAT CSV\nhunter2,1",
                "INSRT INTO t FORMAT CSV\nhunter2,1",
                "INSERT INTO t SELECT 1, 'hunter2'",
                "INSERT INTO t SELECT * FROM format(CSV, $$hunter2$$)",
                "/* note */ INSERT INTO t SELECT * FROM values('a String', 'hunter2')",
                "CREATE TABLE t ENGINE = Memory AS SELECT 'hunter2'",
                "ALTER TABLE t UPDATE a = 'hunter2' WHERE 1",
                "DELETE FROM t WHERE email = 'hunter2'",
                "{\"name\": \"hunter2\"}",
                "hunter2,1"
            })
    void hidesPasswordsAndRowsInTheTextAndInTheError(String sql) {
        assertThat(logged(sql)).doesNotContainIgnoringCase("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT url, 'text' FROM t WHERE id = 5 /* dashboard 7 */",
                "CREATE TABLE users (name String, password String)",
                "CREATE TABLE t AS l ENGINE = Distributed(main, db, l, id % 3)",
                "ALTER TABLE t DROP PARTITION 202401"
            })
    void keepsWhatHoldsNeither(String sql) {
        assertThat(logged(sql)).contains(sql);
    }

    @Test
    void hidesTheLiteralsOfAnInsertsQueryInItsError() {
        String sql = "INSERT INTO t SELECT 'hunter2' + 1";
        StatementFacts insert = StatementFacts.parsed(sql, SqlParser.statement(sql), "db", StatementSettings.DEFAULTS);

        assertThat(insert.describe(ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception("Cannot compute plus('hunter2', 1)")))
                .contains("plus([HIDDEN], 1)");
    }

    @Test
    void keepsTheValueThatAnErrorNamesButNotTheRestOfItsLine() {
        assertThat(Redaction.ofError("Row 1, column id: Cannot read 'seven' as UInt8", false))
                .contains("'seven'");
        assertThat(Redaction.ofError("Expected 2 values, but 'it's,hunter2,3' has 3", false))
                .isEqualTo("Expected 2 values, but [HIDDEN] has 3");
        assertThat(Redaction.ofError("Expected ':' at '1, \"a\": \"hunter2\"}'", false))
                .isEqualTo("Expected ':' at [HIDDEN]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'", "\\'", "''", "$a", "/*", "://", "`", "\"\\", "url ", "at '", "9"})
    void boundsWhatItKeepsOfALongText(String part) {
        assertThat(logged("SELECT '" + part.repeat(50_000)).length()).isLessThan(2 * Redaction.MAX_CHARS);
    }

    /** A change that had no kind would get no line in the ordinary log, and log_queries=0 would hide it. */
    @Test
    void nothingBeforeAChangeDisguisesIt() {
        for (String before :
                List.of("/* /* */ SELECT */", "/*" + "x".repeat(20_000) + "*/", "\u00A0", "-- a\n\uFEFF")) {
            String sql = before + "DROP TABLE t";
            StatementDescription logged = StatementFacts.parsed(
                            sql, SqlParser.statement(sql), "db", StatementSettings.DEFAULTS)
                    .describe();

            assertThat(logged.kind()).isEqualTo(QueryKind.DROP);
            assertThat(logged.text()).endsWith("DROP TABLE t");
        }
    }

    private static String logged(String sql) {
        List<StatementFacts> begun = new ArrayList<>();
        QueryTracker tracker = new QueryTracker() {
            @Override
            public void begin(StatementFacts statement) {
                begun.add(statement);
            }
        };
        ScriptReader script = new ScriptReader(new ByteArrayInputStream(sql.getBytes(UTF_8)), Map.of(), 1 << 20);
        String error = "";
        try {
            tracker.beginNext(script, bytes -> {}, "db", StatementSettings.DEFAULTS);
        } catch (ShardgateException failure) {
            error = begun.get(0).describe(failure);
        }
        return begun.get(0).describe() + error;
    }
}
