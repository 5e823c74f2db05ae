package io.shardgate.schema.alter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableHistory;
import io.shardgate.schema.TestSchemas;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The codes are those of ClickHouse 26.7, except where a case says otherwise. */
class ColumnAlterationTest {
    private static final Schema WIDE = TestSchemas.of(
            """
            CREATE TABLE t (k UInt8, d Date, e Enum8('a' = 1), s String, h UInt8, a String, b UInt64 DEFAULT length(a),
              f UInt8, al UInt8 ALIAS f, i UInt8, c UInt8, until Date, p UInt8, n Nested(x UInt8, y String),
              maybe Nullable(UInt8), z UInt8 DEFAULT 3 COMMENT 'hi' CODEC(ZSTD),
              INDEX ix i TYPE minmax, CONSTRAINT small CHECK c < 100, PROJECTION pp (SELECT p ORDER BY p))
            ENGINE = MergeTree PARTITION BY d ORDER BY (k, e, s, intHash32(h)) TTL until + INTERVAL 1 YEAR""",
            "CREATE TABLE r (k UInt8, v UInt16, gone UInt8) ENGINE = ReplacingMergeTree(v, gone) ORDER BY k",
            "CREATE TABLE all (k UInt8, v Int8) ENGINE = Distributed(c, default, r, cityHash64(k, v))",
            "CREATE TABLE hashed (k UInt8 DEFAULT cityHash64(v), v Int8) ENGINE = Distributed(c, default, r, k)");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            t DROP COLUMN k                                             | 47
            t DROP COLUMN d                                             | 47
            t DROP COLUMN k, ADD COLUMN k UInt8                         | 524
            t DROP COLUMN a, DROP COLUMN b                              | 44
            t DROP COLUMN f                                             | 44
            t DROP COLUMN i                                             | 47
            t DROP COLUMN c                                             | 47
            t DROP COLUMN until                                         | 47
            t DROP COLUMN p                                             | 47
            t DROP COLUMN z, DROP COLUMN z                              | 10
            t RENAME COLUMN h TO h2                                     | 524
            t RENAME COLUMN p TO p2                                     | 47
            t RENAME COLUMN nope TO x                                   | 10
            t RENAME COLUMN z TO a                                      | 15
            t RENAME COLUMN z TO z2, RENAME COLUMN z2 TO z3             | 48
            t MODIFY COLUMN z UInt16, RENAME COLUMN z TO z2             | 48
            t RENAME COLUMN n TO m                                      | 48
            t RENAME COLUMN n.x TO o.x                                  | 36
            t MODIFY COLUMN k UInt16                                    | 524
            t MODIFY COLUMN k UInt8 ALIAS 4                             | 47
            t MODIFY COLUMN d Date32                                    | 524
            t MODIFY COLUMN e Enum16('a' = 1)                           | 524
            t MODIFY COLUMN h UInt16                                    | 524
            t MODIFY COLUMN a UInt8                                     | 43
            t MODIFY COLUMN c Array(UInt8), DROP CONSTRAINT small       | 53
            t MODIFY COLUMN z DEFAULT 'x'                               | 6
            t MODIFY COLUMN maybe UInt8                                 | 36
            t ADD COLUMN q UInt8, MODIFY COLUMN maybe UInt8 DEFAULT q   | 48
            t MODIFY COLUMN n Nested(x UInt16)                          | 10
            t MODIFY COLUMN z UInt8 AFTER nope                          | 16
            t MODIFY COLUMN z REMOVE MATERIALIZED                       | 36
            t MODIFY COLUMN a REMOVE CODEC                              | 36
            t MODIFY ORDER BY (k, e)                                    | 36
            t MODIFY ORDER BY (k, e, s, intHash32(h), z)                | 36
            t MODIFY ORDER BY (k, e, s, intHash32(h), nope)             | 47
            t ADD COLUMN q UInt8 DEFAULT 1, MODIFY ORDER BY (k, e, s, intHash32(h), q) | 36
            t MODIFY QUERY SELECT k FROM r                              | 48
            r DROP COLUMN v                                             | 524
            r RENAME COLUMN gone TO deleted                             | 524
            r MODIFY COLUMN v UInt8                                     | 524
            all RENAME COLUMN k TO j                                    | 47
            all MODIFY ORDER BY k                                       | 48
            # ClickHouse allows these. The first would misplace stored rows, and the others retried ones.
            t MODIFY COLUMN d UInt16                                    | 524
            all MODIFY COLUMN v Int64                                   | 524
            all MODIFY COLUMN k DEFAULT 1                               | 524
            hashed MODIFY COLUMN k REMOVE DEFAULT                       | 524
            hashed MODIFY COLUMN v Int64                                | 524
            hashed RENAME COLUMN v TO w                                 | 524
            """)
    void refuses(String statement, int code) {
        assertThatThrownBy(() -> TestSchemas.apply(WIDE, "ALTER TABLE " + statement))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.code().number())
                                .as(failure.message())
                                .isEqualTo(code));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            t DROP COLUMN b, DROP COLUMN a                              | h UInt8, f UInt8,
            t DROP COLUMN i, DROP INDEX ix                              | ALIAS f, c UInt8,
            t DROP COLUMN n                                             | p UInt8, maybe Nullable
            t RENAME COLUMN a TO text                                   | DEFAULT length(text)
            t RENAME COLUMN i TO j                                      | INDEX ix j
            t RENAME COLUMN c TO cost                                   | CHECK cost < 100
            t RENAME COLUMN until TO ends                               | TTL ends +
            t RENAME COLUMN z TO old, RENAME COLUMN f TO z              | z UInt8, al UInt8 ALIAS z,
            t RENAME COLUMN n.x TO n.w                                  | n.w Array(UInt8)
            t MODIFY COLUMN z UInt16                                    | z UInt16 DEFAULT 3 COMMENT 'hi' CODEC(ZSTD)
            t MODIFY COLUMN z MATERIALIZED 4 CODEC(LZ4)                 | z UInt8 MATERIALIZED 4 COMMENT 'hi' CODEC(LZ4)
            t MODIFY COLUMN z REMOVE DEFAULT                            | z UInt8 COMMENT 'hi'
            t MODIFY COLUMN z MODIFY SETTING max_compress_block_size = 9 | SETTINGS (max_compress_block_size = 9)
            t MODIFY COLUMN k UInt8 AFTER e                             | (d Date, e Enum8('a' = 1), k UInt8, s
            t MODIFY COLUMN e Enum8('a' = 1, 'b' = 2) FIRST             | (e Enum8('a' = 1, 'b' = 2), k
            t MODIFY COLUMN s LowCardinality(String)                    | s LowCardinality(String)
            r MODIFY COLUMN v UInt64                                    | v UInt64
            r ADD COLUMN q UInt8, MODIFY ORDER BY (k, q)                | PRIMARY KEY k ORDER BY (k, q)
            all MODIFY COLUMN k UInt64                                  | k UInt64
            hashed MODIFY COLUMN k UInt64 AFTER v                       | v Int8, k UInt64 DEFAULT
            """)
    void changesTheDefinitionAndCanBeUndone(String statement, String expected) {
        TableName name = TestSchemas.name(statement.split(" ", 2)[0]);
        Schema altered = TestSchemas.apply(WIDE, "ALTER TABLE " + statement);
        Table stored =
                SchemaCodec.decode(SchemaCodec.encode(altered), Schema.INITIAL).table(name);

        assertThat(stored.definition().createStatement().replace("`", "")).contains(expected);
        assertThat(stored.definition().history())
                .isEqualTo(altered.table(name).definition().history());
        assertThat(stored.columns().statesSince(WIDE.version()).get(0).inputFields())
                .isEqualTo(WIDE.table(name).columns().inputFields());
    }

    @Test
    void aSortKeyIsCutBackNoFurtherThanThePrimaryKey() {
        Schema schema = TestSchemas.of(
                "CREATE TABLE t (a UInt8, b UInt8, c UInt8) ENGINE = MergeTree PRIMARY KEY a ORDER BY (a, b, c)");

        assertThat(TestSchemas.apply(schema, "ALTER TABLE t MODIFY ORDER BY a")
                        .table(TestSchemas.name("t"))
                        .definition()
                        .createStatement())
                .endsWith("MergeTree ORDER BY a");
        assertThatThrownBy(() -> TestSchemas.apply(schema, "ALTER TABLE t MODIFY ORDER BY (a, c)"))
                .hasMessageContaining("not sorted by column c");
    }

    @Test
    void aRenamedColumnAndItsConstraintStayAsOldAsTheyWere() {
        Schema added = TestSchemas.apply(WIDE, "ALTER TABLE r ADD COLUMN x UInt8, ADD CONSTRAINT small CHECK x < 9");
        TableHistory history = TestSchemas.apply(added, "ALTER TABLE r RENAME COLUMN x TO y")
                .table(TestSchemas.name("r"))
                .definition()
                .history();

        assertThat(history.addedColumns()).isEqualTo(Map.of("y", added.version()));
        assertThat(history.addedConstraints()).isEqualTo(Map.of("small", added.version()));
    }

    @Test
    void format1AllowsNoneOfIt() {
        Schema schema = TestSchemas.apply(
                Schema.INITIAL,
                "CREATE TABLE t (k UInt8, v UInt8) ENGINE = MergeTree PRIMARY KEY k ORDER BY (k, k + 1)");

        assertThat(schema.table(TestSchemas.name("t")).definition().createStatement())
                .doesNotContain("PRIMARY");
        for (String change : List.of("DROP COLUMN v", "RENAME COLUMN v TO w", "MODIFY COLUMN v DEFAULT 1")) {
            assertThatThrownBy(() -> TestSchemas.apply(schema, "ALTER TABLE t " + change))
                    .hasMessageContaining("until every process has been upgraded");
        }
    }
}
