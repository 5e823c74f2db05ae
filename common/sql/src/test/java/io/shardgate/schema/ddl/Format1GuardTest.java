package io.shardgate.schema.ddl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.schema.Schema;
import io.shardgate.schema.TestSchemas;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Format1GuardTest {
    private static final String TABLE = """
            CREATE TABLE t (k UInt64 CODEC(Delta(4), ZSTD), tags Array(String), n Nested(a UInt8), at DEFAULT now(),
                INDEX i (k, n.a) TYPE bloom_filter(0.01))
            ENGINE = ReplicatedReplacingMergeTree(at) PARTITION BY toYYYYMM(at + INTERVAL 1 HOUR) ORDER BY k
            SETTINGS index_granularity = 1""";

    private final Schema schema = TestSchemas.apply(Schema.INITIAL, TABLE);

    @Test
    void whatTheOlderReleaseKnowsIsStored() {
        Schema changed = TestSchemas.apply(
                schema,
                "CREATE TABLE d AS t ENGINE = Distributed(c, default, t, cityHash64((k, at)))",
                "CREATE MATERIALIZED VIEW v ENGINE = Null AS SELECT k, quantileIf(0.5)(k, t.k > 1) FROM t GROUP BY k",
                "ALTER TABLE t DROP INDEX i, MODIFY COMMENT 'c'");

        assertThat(changed.tables()).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '"', textBlock = """
            ALTER TABLE t ADD COLUMN x ALIAS k => the column x UInt64 ALIAS k
            ALTER TABLE t ADD COLUMN x Array(Tuple(UInt8)) => the type Tuple(UInt8)
            ALTER TABLE t ADD COLUMN x Nullable(Decimal(39, 0)) => the type Nullable(Decimal(39, 0))
            ALTER TABLE t ADD COLUMN x DEFAULT arraySum(n.a) => the call arraySum(n.a)
            ALTER TABLE t ADD COLUMN x DEFAULT arraySort(x -> length(x), tags) => a lambda
            ALTER TABLE t ADD INDEX l arrayMap(x -> lower(x), tags) TYPE set(0) => a lambda
            CREATE VIEW v AS SELECT k FROM t => CREATE VIEW
            CREATE MATERIALIZED VIEW v ENGINE = Null POPULATE AS SELECT k FROM t => POPULATE
            CREATE MATERIALIZED VIEW v ENGINE = Null AS SELECT k FROM t ARRAY JOIN tags => ARRAY JOIN
            CREATE MATERIALIZED VIEW v ENGINE = Null AS SELECT k FROM t WHERE k IN (SELECT k FROM t) => a subquery
            CREATE MATERIALIZED VIEW v ENGINE = Null AS SELECT * EXCEPT (k) FROM t => EXCEPT
            ALTER TABLE t ADD CONSTRAINT c CHECK k > 0 => CONSTRAINT c CHECK k > 0
            ALTER TABLE t ADD INDEX w tags TYPE text(tokenizer = array) => INDEX w tags
            ALTER TABLE t ADD COLUMN x DEFAULT cityHash64(map('k', k)) => the call cityHash64(map('k', k))
            ALTER TABLE t ADD COLUMN x DEFAULT toString((k, 1)) => the call toString((k, 1))
            ALTER TABLE t ADD COLUMN x DEFAULT CAST((tags, tags), 'Map(String, String)') => a cast of Tuple
            ALTER TABLE t ADD COLUMN x DEFAULT JSONHas(tags[1], -1) => the call JSONHas
            ALTER TABLE t ADD COLUMN x DEFAULT JSONExtractRaw(tags[1], tags[2]) => the call JSONExtractRaw
            ALTER TABLE t ADD COLUMN x DEFAULT splitByString('', tags[1]) => the call splitByString
            ALTER TABLE t ADD COLUMN x DEFAULT empty(toUUID(tags[1])) => the call empty
            ALTER TABLE t MODIFY SAMPLE BY k => SAMPLE BY
            CREATE TABLE u AS t ENGINE = Memory => the engine Memory
            CREATE TABLE u AS t ENGINE = MergeTree ORDER BY tags => a key of type Array(String)
            CREATE TABLE u (k UInt8, v UInt8, d UInt8) ENGINE = ReplacingMergeTree(v, d) ORDER BY k => an is_deleted column
            """)
    void aNewFeatureWaitsForTheUpgrade(String sql, String feature) {
        assertThatThrownBy(() -> TestSchemas.apply(schema, sql))
                .hasMessageContainingAll("cannot use " + feature, "Finish the upgrade first");
        assertThat(TestSchemas.apply(schema.upgraded(), sql).version()).isEqualTo(schema.version() + 2);
    }
}
