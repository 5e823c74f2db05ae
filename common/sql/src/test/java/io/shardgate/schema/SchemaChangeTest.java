package io.shardgate.schema;

import static io.shardgate.schema.TestSchemas.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.type.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChangeTest {
    private final Schema schema = TestSchemas.of(
            "CREATE TABLE source (id UInt64, kind String) ENGINE = MergeTree ORDER BY id",
            "CREATE TABLE target AS source",
            "CREATE TABLE sharded ENGINE = Distributed(my_cluster, default, source, id)",
            "CREATE MATERIALIZED VIEW copy TO target AS SELECT * FROM source");

    @Test
    void aDistributedTableWithoutColumnsTakesThoseOfItsLocalTable() {
        assertThat(schema.table(name("sharded")).columns().fields())
                .extracting(Field::name)
                .containsExactly("id", "kind");
    }

    @Test
    void aTruncatedTableHasANewIdSoThatItsPartsAreNoLongerItsOwn() {
        Schema truncated = TestSchemas.apply(schema, "TRUNCATE TABLE source");

        assertThat(truncated.version()).isEqualTo(schema.version() + 1);
        assertThat(truncated.table(name("source")).id())
                .isNotEqualTo(schema.table(name("source")).id());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE DATABASE IF NOT EXISTS default",
                "CREATE TABLE IF NOT EXISTS source (other String) ENGINE = Null",
                "ALTER TABLE source ADD COLUMN IF NOT EXISTS kind UInt8",
                "DROP TABLE IF EXISTS absent",
                "DROP DATABASE IF EXISTS absent"
            })
    void aStatementThatChangesNothingMakesNoNewVersion(String sql) {
        assertThat(TestSchemas.apply(schema, sql)).isSameAs(schema);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            CREATE DATABASE system | DATABASE_ALREADY_EXISTS | system already exists
            DROP DATABASE default | BAD_ARGUMENTS | cannot be dropped
            CREATE TABLE system.t (id UInt8) ENGINE = Null | READONLY | cannot be changed
            CREATE TABLE t (id UInt8) | INCORRECT_QUERY | needs an ENGINE
            CREATE TABLE t (id UInt8) ENGINE = MergeTree | BAD_ARGUMENTS | ORDER BY tuple()
            CREATE TABLE t (id UInt8) ENGINE = Null ORDER BY id | BAD_ARGUMENTS | takes no keys
            CREATE TABLE t (id UInt8) ENGINE = MergeTree ORDER BY rand() | BAD_ARGUMENTS | the same value every time
            CREATE TABLE t (id UInt8) ENGINE = MergeTree PARTITION BY today() ORDER BY id | BAD_ARGUMENTS | PARTITION BY
            CREATE TABLE t (id UInt8) ENGINE = ReplacingMergeTree(ver) ORDER BY id | NO_SUCH_COLUMN_IN_TABLE | ver
            CREATE TABLE t (id UInt8 MATERIALIZED 1) ENGINE = Null | INCORRECT_QUERY | at least one column
            CREATE TABLE t (_shard_num UInt8) ENGINE = Null | ILLEGAL_COLUMN | _shard_num
            CREATE TABLE t (a UInt8 DEFAULT b, b UInt8 DEFAULT a) ENGINE = Null | CYCLIC_ALIASES | depend on each other
            ALTER TABLE source ADD COLUMN added UInt8 AFTER absent | NO_SUCH_COLUMN_IN_TABLE | absent
            TRUNCATE TABLE sharded | NOT_IMPLEMENTED | would discard acknowledged rows
            TRUNCATE TABLE copy | NOT_IMPLEMENTED | Truncate default.target
            """)
    void refusesWithTheCause(String sql, String code, String cause) {
        assertThatThrownBy(() -> TestSchemas.apply(schema, sql))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        refusal -> assertThat(refusal.code().name()).isEqualTo(code))
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM source WHERE id IN (SELECT id FROM target)",
                "SELECT * FROM source WHERE rand() > 1",
                "SELECT * FROM (SELECT * FROM source WHERE rand() > 1)",
                "SELECT * FROM source JOIN target USING (id)",
                "SELECT * FROM source UNION ALL SELECT * FROM source"
            })
    void refusesAViewWhoseResultCouldDifferInARetry(String query) {
        assertThatThrownBy(() -> TestSchemas.apply(schema, "CREATE MATERIALIZED VIEW v TO target AS " + query))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.NOT_IMPLEMENTED))
                .hasMessageContaining("could not be kept exact");
    }

    @Test
    void aViewOnASubqueryIsFedByTheTableInside() {
        Schema changed = TestSchemas.apply(
                schema, "CREATE MATERIALIZED VIEW v TO target AS SELECT * FROM (SELECT * FROM source)");

        assertThat(new ViewGraph(changed).viewsOn(name("source")))
                .extracting(view -> view.name().table())
                .containsExactlyInAnyOrder("copy", "v");
    }
}
