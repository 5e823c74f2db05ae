package io.shardgate.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DistributedViewEndsTest {
    private static final String COLUMNS = " (id UInt64, other UInt64, small UInt8, ids Array(UInt64))";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    true  | cityHash64(id)    | SELECT id FROM a
                    true  | cityHash64(id)    | SELECT * FROM all_a
                    true  | cityHash64(other) | SELECT e.id AS other, count() AS small FROM a AS e GROUP BY e.id
                    true  | cityHash64(other) | SELECT x AS other FROM (SELECT id AS x FROM a ARRAY JOIN ids)
                    true  | rand()            | SELECT other AS id FROM a
                    false | id                | SELECT id FROM a
                    false | cityHash64(other) | SELECT id, other FROM a
                    false | cityHash64(other) | SELECT id FROM a
                    false | cityHash64(small) | SELECT id AS small FROM a
                    false | cityHash64(id)    | SELECT id + 1 AS id FROM a
                    false | cityHash64(other) | SELECT id AS other, small AS id FROM a
                    false | cityHash64(id)    | SELECT id FROM a WHERE (other AS id) > 0
                    false | cityHash64(id)    | SELECT id FROM a ARRAY JOIN ids AS id
                    false | cityHash64(id)    | SELECT id FROM a UNION ALL SELECT other FROM a
                    """)
    void provesThatRowsAreOnTheTargetsShardOrRefuses(boolean isPlaced, String key, String query) {
        Schema schema = TestSchemas.apply(tables(key), "CREATE MATERIALIZED VIEW v TO all_b AS " + query);

        assertThat(DistributedViewEnds.misplacement(schema).isEmpty()).isEqualTo(isPlaced);
    }

    @Test
    void everyWayIntoTheSourceMustUseTheKey() {
        Schema schema = TestSchemas.apply(
                tables("cityHash64(id)"),
                "CREATE MATERIALIZED VIEW v TO all_b AS SELECT id FROM a",
                "CREATE TABLE raw" + COLUMNS + " ENGINE = Null",
                "CREATE TABLE all_raw AS raw ENGINE = Distributed(c, default, raw, cityHash64(other))");

        assertThat(DistributedViewEnds.misplacement(
                        TestSchemas.apply(schema, "CREATE MATERIALIZED VIEW w TO a AS SELECT other AS id FROM raw")))
                .isEmpty();
        assertThat(DistributedViewEnds.misplacement(
                        TestSchemas.apply(schema, "CREATE MATERIALIZED VIEW w TO a AS SELECT id FROM raw")))
                .isPresent();
        assertThat(DistributedViewEnds.misplacement(
                        TestSchemas.apply(schema, "CREATE TABLE more_a AS a ENGINE = Distributed(c, default, a, id)")))
                .isPresent();
        assertThat(DistributedViewEnds.misplacement(TestSchemas.apply(schema, "DROP TABLE all_a")))
                .isPresent();
    }

    @Test
    void aDistributedTableWithOtherDefaultsIsRefused() {
        Schema schema = TestSchemas.apply(
                tables("rand()"),
                "CREATE TABLE odd_b" + COLUMNS.replace("UInt8", "UInt8 DEFAULT 1")
                        + " ENGINE = Distributed(c, default, b)");

        assertThatThrownBy(() -> TestSchemas.apply(schema, "CREATE MATERIALIZED VIEW v TO odd_b AS SELECT id FROM a"))
                .hasMessageContaining("declare the column small differently");
    }

    private static Schema tables(String targetKey) {
        return TestSchemas.of(
                "CREATE TABLE a" + COLUMNS + " ENGINE = MergeTree ORDER BY id",
                "CREATE TABLE b AS a",
                "CREATE TABLE all_a AS a ENGINE = Distributed(c, default, a, cityHash64(id))",
                "CREATE TABLE all_b AS b ENGINE = Distributed(c, default, b, " + targetKey + ")");
    }
}
