package io.shardgate.schema.engine;

import static io.shardgate.schema.TestSchemas.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.TestSchemas;
import io.shardgate.sql.ast.ColumnDefinition;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableEngineTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            s Int16                                      | CollapsingMergeTree(s) ORDER BY k             | 169 | must be Int8
            s Int8                                       | CollapsingMergeTree ORDER BY k                | 42  | a sign column
            s Int8                                       | ReplicatedCollapsingMergeTree(x) ORDER BY k   | 16  | x
            s Int8, v String                             | VersionedCollapsingMergeTree(s, v) ORDER BY k | 169 | version column v
            d Int8                                       | ReplacingMergeTree(k, d) ORDER BY k           | 169 | is_deleted column d
            d UInt8                                      | ReplacingMergeTree(d, d) ORDER BY k           | 36  | different columns
            n SimpleAggregateFunction(sum, UInt32)       | AggregatingMergeTree ORDER BY k               | 36  | gives UInt64
            n SimpleAggregateFunction(avg, Float64)      | MergeTree ORDER BY k                          | 36  | Use AggregateFunction
            n SimpleAggregateFunction(max, UInt8)        | AggregatingMergeTree ORDER BY (k, n)          | 549 | merges aggregate
            n SimpleAggregateFunction(sum, UInt64)       | AggregatingMergeTree ORDER BY n % 2           | 549 | merges aggregate
            n Array(AggregateFunction(entropy, UInt8))   | AggregatingMergeTree ORDER BY k               | 63  | entropy
            n AggregateFunction(sum, String)             | AggregatingMergeTree ORDER BY k               | 43  | must be a number
            n UInt8                                      | Memory ORDER BY k                             | 36  | takes no ORDER BY
            n UInt8                                      | ReplicatedLog                                 | 56  | Use MergeTree
            n UInt8                                      | SharedSummingMergeTree ORDER BY k             | 48  | ReplicatedSummingMergeTree
            n UInt8                                      | Merge(default, 'logs')                        | 56  | UNION ALL
            """)
    void refusesWithTheCause(String columns, String engine, int code, String cause) {
        assertThatThrownBy(() -> TestSchemas.of("CREATE TABLE t (k UInt8, " + columns + ") ENGINE = " + engine))
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        refusal -> assertThat(refusal.code().number()).isEqualTo(code));
    }

    @Test
    void refusesKafkaWithThePropertiesThatReplaceIt() {
        assertThatThrownBy(() -> TestSchemas.of("CREATE TABLE t (k UInt8) ENGINE = Kafka('broker:9092', 'clicks')"
                        + " SETTINGS kafka_format = 'CSV', kafka_sasl_password = 'hidden'"))
                .hasMessageContainingAll(
                        "spring.kafka.bootstrap-servers=broker:9092",
                        "sources[0].topics=clicks",
                        "sources[0].format=CSV")
                .hasMessageNotContaining("hidden");
    }

    @Test
    void aStoredSchemaKeepsTheFunctionsOfItsColumns() {
        Schema schema = TestSchemas.of(
                """
                CREATE TABLE t (k UInt8, lo SimpleAggregateFunction(MIN, Date), q AggregateFunction(medianIf, UInt8, Bool),
                  tags SimpleAggregateFunction(groupUniqArrayArray(3), Array(String)))
                ENGINE = AggregatingMergeTree PARTITION BY toYYYYMM(lo) ORDER BY k""", "CREATE MATERIALIZED VIEW v ENGINE = AggregatingMergeTree ORDER BY k AS SELECT * FROM t");

        Schema stored = SchemaCodec.decode(SchemaCodec.encode(schema), Schema.INITIAL);

        for (String table : List.of("t", "v")) {
            assertThat(stored.table(name(table)).definition().columns())
                    .extracting(ColumnDefinition::declaredType)
                    .containsExactly(
                            "UInt8",
                            "SimpleAggregateFunction(min, Date)",
                            "AggregateFunction(quantileIf, UInt8, Bool)",
                            "SimpleAggregateFunction(groupUniqArrayArray(3), Array(String))");
        }
    }
}
