package io.shardgate.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.PartitionCommand;
import io.shardgate.sql.ast.PartitionSelector;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlParserTest {
    private static ShardgateException failure(String sql) {
        return Assertions.assertThrows(ShardgateException.class, () -> SqlParser.statement(sql));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            1 + 2 * 3 - -4 => minus(plus(1, multiply(2, 3)), -4)
            -a % 2 DIV 3 => intDiv(modulo(negate(a), 2), 3)
            a OR b AND NOT c = 1 OR d => or(a, and(b, NOT equals(c, 1)), d)
            a BETWEEN 1 AND 2 AND b => and(and(a >= 1, a <= 2), b)
            a NOT BETWEEN 1 AND 2 => a < 1 OR a > 2
            a GLOBAL NOT IN (1) => notIn(a, tuple(1))
            a IN [1, 2] => in(a, tuple(1, 2))
            a IN db.t => a IN (SELECT * FROM db.t)
            a || b || 'c' NOT ILIKE d => notILike(concat(a, b, 'c'), d)
            a + 1 IS NOT NULL => isNotNull(a + 1)
            a ? b : c ? d : e => if(a, b, if(c, d, e))
            CASE a WHEN 1 THEN end END => multiIf(a = 1, end, NULL)
            a::Nullable(INT) => CAST(a AS Nullable(Int32))
            t - INTERVAL 2 DAYS + interval '3 hour' => t - toIntervalDay(2) + toIntervalHour(3)
            interval - 1 => minus(`interval`, 1)
            {'a': [1]}['a'][1] => arrayElement(arrayElement(map('a', array(1)), 'a'), 1)
            count(DISTINCT key) + count(*) => countDistinct(key) + count()
            EXTRACT(DAY FROM DATE '2025-01-02') => toDayOfMonth(toDate('2025-01-02'))
            t.1.2 + .5 => tupleElement(tupleElement(t, 1), 2) + .5
            f(x).1 - a[1].name => tupleElement(f(x), 1) - tupleElement(a[1], 'name')
            arrayMap(k, v -> k + v, a, b) => arrayMap((k, v) -> plus(k, v), a, b)
            c ? j.a.:Int64 : j.^a.b => if(c, j.a.`:Int64`, j.`^a`.b)
            trim(LEADING 'x' FROM s) || trim(BOTH FROM s) => concat(trimLeft(s, 'x'), trimBoth(s))
            $group_0 + a$ => `$group_0` + `a$`
            substring(s FROM 2 FOR 3) => substring(s, 2, 3)
            0x1F + 0b11 + 1_000 => 31 + 3 + 1000
            'it''s \\xC3\\xA9 \\%' => 'it\\'s é \\\\%'
            """)
    void operatorsAreCalls(String sugared, String plain) {
        Expression parsed = SqlParser.expression(sugared);
        assertThat(parsed).isEqualTo(SqlParser.expression(plain));
        assertThat(SqlParser.expression(SqlPrinter.print(parsed))).isEqualTo(parsed);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            select 1 check, table, t.* from database.table t final => SELECT 1 AS check, `table`, t.* FROM database.`table` AS t FINAL
            SELECT a FROM t PREWHERE b WHERE c LIMIT 2, 3 => SELECT a FROM t WHERE b AND c LIMIT 3 OFFSET 2
            SELECT _CAST(1, 'Date'), _cast FROM t LIMIT _CAST(2, 'UInt64'), _CAST(3, 'UInt64') => SELECT CAST(1, 'Date'), _cast FROM t LIMIT 3 OFFSET 2
            SELECT 1 UNION ALL (SELECT 2) => SELECT * FROM (SELECT 1 UNION ALL SELECT 2)
            WITH q AS (SELECT 1), 2 AS b SELECT b FROM q => WITH 2 AS b SELECT b FROM (SELECT 1) AS q
            SELECT 1 FROM a, b GLOBAL LEFT OUTER JOIN c USING k => SELECT 1 FROM a CROSS JOIN b LEFT JOIN c USING (k)
            SELECT quantile(0.9)(x) FROM numbers(3) ORDER BY x DESC NULLS FIRST => SELECT quantile(0.9)(x) FROM numbers(3) ORDER BY x DESC NULLS FIRST
            """)
    void queriesPrintInOneForm(String written, String printed) {
        assertThat(SqlPrinter.print(SqlParser.select(written))).isEqualTo(printed);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            from BIGINT UNSIGNED NOT NULL => `from` UInt64
            a.b VARCHAR(20) NULL DEFAULT 'x' COMMENT 'c' CODEC(Delta, ZSTD(1)) => `a.b` Nullable(String) DEFAULT 'x' COMMENT 'c' CODEC(Delta, ZSTD(1))
            ttl Decimal64(3) MATERIALIZED 1 => ttl Decimal(18, 3) MATERIALIZED 1
            b ALIAS a + 1 => b ALIAS a + 1
            b String EPHEMERAL COMMENT 'c' => b String EPHEMERAL COMMENT 'c'
            b UInt8 STATISTICS(tdigest) SETTINGS (a = 1) => b UInt8 STATISTICS(tdigest) SETTINGS (a = 1)
            n Nested(key String, b UInt8) CODEC(ZSTD) => `n.key` Array(String) CODEC(ZSTD)
            s SimpleAggregateFunction(any,INT) => s SimpleAggregateFunction(any, Int32)
            s SimpleAggregateFunction(groupUniqArrayArray(10), Array(String)) => s SimpleAggregateFunction(groupUniqArrayArray(10), Array(String))
            s AggregateFunction(1, quantiles(0.5,0.9), UInt64) => s AggregateFunction(quantiles(0.5, 0.9), UInt64)
            j JSON(max_dynamic_paths = 10, a.b UInt32, SKIP x, SKIP c.d) => j JSON(max_dynamic_paths=10, `a.b` UInt32, SKIP `c.d`, SKIP x)
            t Tuple(skip String, "a b" UInt8) => t Tuple(skip String, `a b` UInt8)
            e Enum('a', 'b' = 200) => e Enum16('a' = 1, 'b' = 200)
            t DateTime(3, 'Asia/Tokyo') => t DateTime64(3, 'Asia/Tokyo')
            """)
    void columnsPrintInOneForm(String written, String printed) {
        Statement.CreateTable table = (Statement.CreateTable) SqlParser.statement("CREATE TABLE t (" + written + ")");
        assertThat(SqlPrinter.print(table.columns().get(0))).isEqualTo(printed);
    }

    @Test
    void tableKeepsItsIndexesAndKeys() {
        Statement.CreateTable table = (Statement.CreateTable) SqlParser.statement("""
                CREATE TABLE IF NOT EXISTS d.t ON CLUSTER '{cluster}' (
                    index UInt8, INDEX i (index, 1) TYPE set(100) GRANULARITY 4, PRIMARY KEY index,
                ) ENGINE = MergeTree() PARTITION BY (a, b) SETTINGS x = 1 COMMENT 'c';""");
        assertThat(table.cluster()).isEqualTo("{cluster}");
        assertThat(table.elements())
                .map(SqlPrinter::print)
                .containsExactly("INDEX i (`index`, 1) TYPE set(100) GRANULARITY 4");
        assertThat(table.comment()).isEqualTo("c");
        assertThat(SqlPrinter.print(table.storage()))
                .isEqualTo("ENGINE = MergeTree PARTITION BY (a, b) ORDER BY `index` SETTINGS x = 1");
    }

    @Test
    void onlyLogsAndAsynchronousInsertsCanBeFlushedBesidesAQueue() {
        for (String buffer :
                List.of("LOGS", "logs query_log, system.part_log", "ASYNC INSERT QUEUE", "async insert queue d.t")) {
            assertThat(SqlParser.statement("SYSTEM FLUSH " + buffer)).isEqualTo(new Statement.FlushBuffers(""));
            assertThat(SqlParser.statement("SYSTEM FLUSH " + buffer + " ON CLUSTER c"))
                    .isEqualTo(new Statement.FlushBuffers("c"));
        }
        for (String buffer : List.of("ASYNC", "LOGS INSERT QUEUE", "CACHES")) {
            assertThatThrownBy(() -> SqlParser.statement("SYSTEM FLUSH " + buffer))
                    .hasMessageContaining("SYSTEM FLUSH " + buffer + " is not supported");
        }
    }

    @Test
    void commandsKeepTheirClauses() {
        TableName t = new TableName("", "t");
        Map<String, Statement> expected = Map.of(
                "DROP VIEW IF EXISTS t SYNC", new Statement.DropTable(t, true, "", true, true),
                "SYSTEM STOP DISTRIBUTED SENDS ON CLUSTER c", new Statement.SwitchSends(null, "c", true),
                "SYSTEM START DISTRIBUTED SENDS t", new Statement.SwitchSends(t, "", false),
                "SYSTEM RESTORE REPLICA t ON CLUSTER c", new Statement.RestoreReplica(t, "c"),
                "SYSTEM DROP REPLICA 'r'", new Statement.DropReplica("r"),
                "ALTER TABLE t DROP PARTITION ID '1'",
                        new Statement.AlterPartitions(
                                t, "", List.of(new PartitionCommand.Drop(new PartitionSelector.ById("1")))),
                "SHOW FULL TABLES FROM `d` LIKE 't' FORMAT CSV", new Statement.ShowTables("d", true, "t", "CSV"),
                "DESC t FORMAT TSKV SETTINGS a = true", new Statement.Describe(t, Map.of("a", "true"), "TSKV"),
                "SHOW CREATE TABLE t", new Statement.ShowCreate(t, ""),
                "EXISTS TABLE t", new Statement.Exists(t, ""));
        expected.forEach(
                (sql, statement) -> assertThat(SqlParser.statement(sql)).isEqualTo(statement));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            ALTER TABLE t MODIFY TTL d GROUP BY a, b SET v = sum(v), w = max(w) => TTL with GROUP BY
            ALTER TABLE t DROP PART 'p' => one part
            ALTER TABLE t DETACH PART 'p' => one part
            ALTER TABLE t FREEZE => FREEZE
            ALTER TABLE t MOVE PARTITION 1 TO DISK 'd' => TO DISK
            ALTER TABLE t MODIFY COLUMN a ADD ENUM VALUES ('b') => ADD ENUM VALUES
            ALTER TABLE t MODIFY COMMENT 'c', MODIFY QUERY SELECT 1 => MODIFY QUERY together
            ATTACH TABLE t (a UInt8) ENGINE = Null => ATTACH with a definition
            DETACH DATABASE d => DETACH DATABASE
            KILL TRANSACTION WHERE 1 => KILL TRANSACTION
            ALTER TABLE t DROP PARTITION 1, DROP INDEX i => partitions together
            CREATE OR REPLACE FUNCTION f AS x -> x => CREATE FUNCTION
            CREATE TABLE t (a Dynamic(max_types = 3)) ENGINE = Null => Dynamic
            OPTIMIZE TABLE t FINAL DEDUPLICATE => DEDUPLICATE
            SELECT sum(a) OVER () FROM t => window function
            SELECT 1 FROM a ANY LEFT JOIN b USING k => ANY JOIN
            SELECT a FROM t GROUP BY ROLLUP(a) => ROLLUP
            SELECT TOP 2 a FROM t => TOP
            SELECT a FROM t LIMIT 1 + 1 => expression after LIMIT
            SELECT a FROM t OFFSET 1 ROWS FETCH FIRST 1 ROWS ONLY => ROWS
            SELECT a > ALL (SELECT 1) => ALL of a subquery
            SELECT a IS TRUE => IS TRUE
            SELECT a FROM t GROUP BY a WITH TOTALS => WITH TOTALS
            SELECT a FROM t LIMIT 1, 1 BY a => LIMIT BY
            SELECT 1 UNION SELECT 2 => UNION without ALL
            SELECT * EXCEPT ('^a') FROM t => EXCEPT with a pattern
            SELECT * APPLY (sum) FROM t => APPLY
            SELECT a FROM t EXCEPT SELECT 1 => EXCEPT
            """)
    void whatIsNotImplementedIsRefusedByName(String sql, String name) {
        assertThat(failure(sql).describe())
                .startsWith("Code: 48.")
                .contains(name)
                .containsPattern(" is not supported\\. [A-Z]");
    }

    @Test
    void mistakeGivesItsPlace() {
        assertThat(failure("SELECT 1, -- one\n  2 + FROM t").describe())
                .contains("Code: 62.", "line 2, column 7", "FROM t");
        assertThat(failure("SELECT 'a").message()).contains("not closed");
        assertThat(failure("ALTER TABLE t ADD COLUMN").code()).isEqualTo(ErrorCode.SYNTAX_ERROR);
        assertThat(failure("CREATE TABLE t (a Strng) ENGINE = Null").code()).isEqualTo(ErrorCode.UNKNOWN_TYPE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', ignoreLeadingAndTrailingWhitespace = false, textBlock = """
            (|)
            f(|)
            [|]
            NOT |--
            - |--
            1 + |--
            a ? b : |--
            CASE WHEN a THEN | END
            (SELECT |)
            INTERVAL (|) DAY
            """)
    void deepNestingIsRefused(String open, String close) {
        assertThat(SqlParser.statement("SELECT " + open.repeat(64) + "a" + close.repeat(64)))
                .isInstanceOf(Statement.Query.class);
        assertThat(failure("SELECT " + open.repeat(20_000) + "a" + close.repeat(20_000))
                        .code())
                .isEqualTo(ErrorCode.TOO_DEEP_AST);
    }

    @Test
    void longChainsThatNoRuleNestsAreRefused() {
        assertThat(failure("CREATE TABLE t (index " + "Array(".repeat(20_000))).hasMessageContaining("backquotes");
        assertThat(failure("CREATE TABLE t (index DEFAULT " + "- ".repeat(20_000) + "1)"))
                .hasMessageContaining("backquotes");
        assertThat(failure("SELECT a" + ".a".repeat(100)).code()).isEqualTo(ErrorCode.TOO_DEEP_AST);
    }

    @Test
    void longListsAreFlat() {
        Call any = (Call) SqlParser.expression("a = 1 OR ".repeat(10_000) + "b");
        assertThat(any.arguments()).hasSize(10_001);
        Call in = (Call) SqlParser.expression("a IN (" + "1,".repeat(50_000) + "2)");
        assertThat(((Call) in.arguments().get(1)).arguments()).hasSize(50_001);
    }

    @Test
    void sugarThatDoublesTheTreeIsBounded() {
        assertThat(failure("SELECT " + "(".repeat(30) + "a" + " BETWEEN 1 AND 2)".repeat(30))
                        .code())
                .isEqualTo(ErrorCode.TOO_BIG_AST);
    }
}
