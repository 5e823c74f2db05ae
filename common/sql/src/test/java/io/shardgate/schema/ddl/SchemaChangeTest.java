package io.shardgate.schema.ddl;

import static io.shardgate.schema.TestSchemas.name;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.TestSchemas;
import io.shardgate.schema.ViewGraph;
import io.shardgate.type.Field;
import java.util.stream.IntStream;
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
            CREATE TABLE t (k UInt8, a ALIAS b, b ALIAS a) ENGINE = Null | CYCLIC_ALIASES | depend on each other
            CREATE TABLE t (a UInt8 DEFAULT b, b UInt8 ALIAS a) ENGINE = Null | CYCLIC_ALIASES | depend on each other
            CREATE TABLE t (k UInt8, a ALIAS k) ENGINE = MergeTree ORDER BY a | UNKNOWN_IDENTIFIER | Unknown column a
            CREATE TABLE t (k UInt8, a DEFAULT NULL) ENGINE = Null | ILLEGAL_COLUMN | Nullable(Nothing)
            ALTER TABLE source ADD CONSTRAINT c CHECK id | ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER | must be a condition
            ALTER TABLE source ADD INDEX i absent TYPE minmax | UNKNOWN_IDENTIFIER | no column absent
            ALTER TABLE source ADD INDEX i id TYPE btree | INCORRECT_QUERY | unknown type btree
            ALTER TABLE source ADD INDEX i id TYPE set(0), ADD INDEX i id TYPE minmax | ILLEGAL_COLUMN | already has
            ALTER TABLE source DROP PROJECTION p | NO_SUCH_PROJECTION_IN_TABLE | has no PROJECTION p
            ALTER TABLE source MODIFY SAMPLE BY cityHash64(id) | BAD_ARGUMENTS | expressions of ORDER BY
            ALTER TABLE source RESET SETTING absent | BAD_ARGUMENTS | no setting absent
            REPLACE TABLE t (id UInt8) ENGINE = Null | UNKNOWN_TABLE | does not exist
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
                "SELECT * FROM source UNION ALL SELECT * FROM other"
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

    @Test
    void keepsWhatHasNoEffectAndPrintsItBack() {
        Schema changed = TestSchemas.apply(
                schema, """
                CREATE TABLE t (k UInt8, s String, raw String EPHEMERAL, next ALIAS k + 1, PROJECTION p (SELECT * ORDER BY s),
                    INDEX words s TYPE text(tokenizer = 'splitByNonAlpha'), INDEX gone next TYPE minmax)
                ENGINE = MergeTree ORDER BY (k, s DESC) SETTINGS parts_to_delay_insert = 5""", """
                ALTER TABLE t (ADD CONSTRAINT small ASSUME k < 9), (DROP INDEX gone), (MODIFY SAMPLE BY k),
                    (RESET SETTING parts_to_delay_insert), (MODIFY COMMENT 'c'), (COMMENT COLUMN s 'text'),
                    (MATERIALIZE PROJECTION p IN PARTITION tuple()), (ADD COLUMN n Nested(a UInt8, b String) AFTER k),
                    (ADD COLUMN size DEFAULT length(raw) AFTER n)""", "CREATE INDEX IF NOT EXISTS by_k ON t (k) TYPE set(0) GRANULARITY 2");

        Schema stored = SchemaCodec.decode(SchemaCodec.encode(changed), Schema.INITIAL);

        assertThat(stored.table(name("t")).definition())
                .isEqualTo(changed.table(name("t")).definition())
                .extracting(TableDefinition::createStatement)
                .isEqualTo(
                        "CREATE TABLE default.t (k UInt8, `n.a` Array(UInt8), `n.b` Array(String),"
                                + " size UInt64 DEFAULT length(raw), s String COMMENT 'text', raw String EPHEMERAL,"
                                + " next UInt16 ALIAS k + 1, INDEX words s TYPE text(tokenizer = 'splitByNonAlpha') GRANULARITY 1,"
                                + " INDEX by_k k TYPE set(0) GRANULARITY 2, CONSTRAINT small ASSUME k < 9,"
                                + " PROJECTION p (SELECT * ORDER BY s)) ENGINE = MergeTree ORDER BY (k, s DESC) SAMPLE BY k COMMENT 'c'");
    }

    @Test
    void aReplacedTableIsANewTableInOneVersionAndKeepsItsViews() {
        Schema replaced = TestSchemas.apply(schema, "CREATE OR REPLACE TABLE source (id UInt64) ENGINE = Null");

        assertThat(replaced.version()).isEqualTo(schema.version() + 1);
        assertThat(replaced.table(name("source")).definition().history().createdAt())
                .isEqualTo(replaced.version());
        assertThat(new ViewGraph(replaced).viewsOn(name("source"))).hasSize(1);
    }

    @Test
    void twoTablesCannotHaveOneZooKeeperPath() {
        String create =
                "CREATE OR REPLACE TABLE %s (k UInt8) ENGINE = ReplicatedMergeTree('%s', '{replica}') ORDER BY k";
        Schema distinct = TestSchemas.of(
                create.formatted("a", "/{shard}/{database}/{table}"),
                create.formatted("a", "/{shard}/{database}/{table}"),
                "CREATE TABLE b AS a",
                create.formatted("c", "/{uuid}"),
                create.formatted("d", "/{uuid}"));

        assertThatThrownBy(() -> TestSchemas.apply(distinct, create.formatted("e", "/{shard}/default/a/")))
                .hasMessageContaining("Table default.a already has the ZooKeeper path /{shard}/default/a");
    }

    @Test
    void aliasesThatDoubleAtEveryStepAreRefusedQuickly() {
        String aliases = IntStream.range(0, 30)
                .mapToObj(i -> ", a%d UInt8 ALIAS a%d + a%2$d".formatted(i + 1, i))
                .collect(joining());

        assertThatThrownBy(() -> TestSchemas.of("CREATE TABLE t (a0 UInt8" + aliases + ") ENGINE = Null"))
                .isInstanceOf(ShardgateException.class);
    }
}
