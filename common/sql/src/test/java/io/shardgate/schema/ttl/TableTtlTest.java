package io.shardgate.schema.ttl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.TestSchemas;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The codes and values are those of ClickHouse 26.7, except where a test says otherwise. */
class TableTtlTest {
    private static final Instant NOW = Instant.parse("2026-01-01T12:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            (d Date, k UInt8) ORDER BY k TTL k => 450
            (d Nullable(Date), k UInt8) ORDER BY k TTL d => 450
            (d Date, k UInt8) ORDER BY k TTL d, d + 1 => 450
            (d Date, k UInt8) ORDER BY k TTL k TO DISK 'cold' => 450
            (d Date, k UInt8) ORDER BY k TTL now() => 36
            (d Date, k UInt8) ORDER BY k TTL d + rand() % 2 => 36
            (d Date, k UInt8, a ALIAS d) ORDER BY k TTL a => 47
            (d Date, k UInt8 TTL d) ORDER BY k => 44
            (d Date TTL d, k UInt8) PARTITION BY toYear(d) ORDER BY k => 44
            (d Date, k UInt8 TTL d) ENGINE = Memory => 36
            (d Date, k UInt8) ENGINE = Null TTL d => 36
            """)
    void aBadTtlIsRefused(String definition, int code) {
        assertThatThrownBy(() -> table(definition))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.describe()).startsWith("Code: " + code + "."));
    }

    @Test
    void aConditionOnTheClockAndATtlOfTheSignAreRefusedThoughClickHouseTakesThem() {
        assertThatThrownBy(() -> table("(d Date) ORDER BY d TTL d WHERE d < today()"))
                .hasMessageContaining("is not supported");
        assertThatThrownBy(() -> table("(d Date, s Int8 TTL d) ENGINE = CollapsingMergeTree(s) ORDER BY d"))
                .hasMessageContaining("Column s cannot have a TTL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            Date          | d                        | '2026-01-01'          | 0
            Date          | d + 1                    | '2026-01-01'          | 1
            Date32        | d                        | '1950-01-01'          | 0
            DateTime      | d                        | '2026-01-01 12:00:00' | 0
            DateTime      | d                        | '2026-01-01 12:00:01' | 1
            DateTime      | d                        | 0                     | 1
            DateTime64(9) | d + INTERVAL 1 DAY       | '2025-12-31 11:59:59' | 0
            DateTime64(3) | d                        | '2250-01-01 00:00:00' | 1
            DateTime      | d TO VOLUME 'cold'       | 1                     | 1
            DateTime      | d WHERE k = 1            | 1                     | 0
            DateTime      | d WHERE nullIf(k, 1) = 1 | 1                     | 1
            DateTime      | d + 3600, d WHERE k = 1  | '2026-01-01 11:30:00' | 0
            """)
    void aRowExpiresAtItsTime(String type, String ttl, String value, int rowsLeft) {
        LocalTable table = table("(k UInt8, d " + type + ") ORDER BY k TTL " + ttl);
        Block row = row(table, "1", value);

        assertThat(table.ttl().expire(row, NOW).rows()).isEqualTo(rowsLeft);
        assertThat(table.ttl().dueTimes(row, Instant.EPOCH).areAllDue(NOW)).isEqualTo(rowsLeft == 0);
    }

    /** ClickHouse wraps the date around, and deletes the row. */
    @Test
    void aRowWhoseTimeOverflowsStays() {
        LocalTable table = table("(d DateTime) ORDER BY d TTL d + INTERVAL 50 YEAR");
        Block far = row(table, "'2100-01-01 00:00:00'");
        Block rows = Block.concat(List.of(far, row(table, "1"), far, row(table, "'2020-01-01 00:00:00'")));

        assertThat(table.ttl().expire(rows, NOW).rows()).isEqualTo(3);
        assertThat(table.ttl().dueTimes(rows, Instant.EPOCH).last()).isEqualTo(DueTimes.NEVER);
        assertThat(table.ttl().dueTimesOfInserted(List.of(rows))).isEmpty();
    }

    @Test
    void anExpiredValueBecomesItsDefault() {
        LocalTable table = table("""
                (k UInt8, d DateTime, v UInt8 DEFAULT k + 1 TTL d, m UInt16 MATERIALIZED v * 2, s String TTL d,
                 n Nested(a Int8, b Int8) TTL d, o Nullable(Int8) TTL d) ORDER BY k""");
        Block kept = row(table, "3", "0", "9", "18", "'a'", "[1]", "[2]", "1");
        Block rows = Block.concat(List.of(kept, row(table, "2", "1", "9", "18", "'a'", "[1]", "[2]", "1")));

        Block left = table.ttl().expire(rows, NOW);

        assertThat(hashOf(left))
                .isEqualTo(
                        hashOf(Block.concat(List.of(kept, row(table, "2", "1", "3", "18", "''", "[]", "[]", "NULL")))));
        assertThat(table.ttl().dueTimes(left, NOW).first()).isEqualTo(DueTimes.NEVER);
    }

    @Test
    void theFingerprintChangesOnlyWithTheTimesOfExpiry() {
        String create = "(k UInt8, d DateTime, v UInt8) ORDER BY k TTL d";
        long original = table(create).ttl().fingerprint();

        assertThat(table(create, "ALTER TABLE t ADD COLUMN w UInt8").ttl().fingerprint())
                .isEqualTo(original);
        assertThat(table(create + ", d TO DISK 'cold'").ttl().fingerprint()).isEqualTo(original);
        assertThat(table(create + " WHERE v").ttl().fingerprint()).isNotEqualTo(original);
        assertThat(table(create, "ALTER TABLE t MODIFY COLUMN v TTL d").ttl().fingerprint())
                .isNotEqualTo(original);
        assertThat(table(
                                create,
                                "ALTER TABLE t REMOVE TTL",
                                "ALTER TABLE t DROP COLUMN d",
                                "ALTER TABLE t ADD COLUMN d DateTime",
                                "ALTER TABLE t MODIFY TTL d")
                        .ttl()
                        .fingerprint())
                .isNotEqualTo(original);
    }

    @Test
    void aTableThatStoresNoPartsCopiesColumnsWithoutTheirTtl() {
        Schema schema = TestSchemas.of(
                "CREATE TABLE t (d Date, v UInt8 TTL d) ORDER BY d TTL d + 1",
                "CREATE TABLE same AS t",
                "CREATE TABLE sharded AS t ENGINE = Distributed(c, default, t)");

        assertThat(schema.table(TestSchemas.name("same")).definition().createStatement())
                .contains("v UInt8 TTL d", "TTL d + 1");
        assertThat(schema.table(TestSchemas.name("sharded")).definition().hasTtl())
                .isFalse();
    }

    private static LocalTable table(String definition, String... alters) {
        return TestSchemas.apply(TestSchemas.of("CREATE TABLE t " + definition), alters)
                .storageOf(TestSchemas.name("t"));
    }

    private static Block row(LocalTable table, String... values) {
        List<Field> fields = table.columns().fields();
        Block nothing = new Block(List.of(), List.of(), 1);
        List<Column> columns = IntStream.range(0, values.length)
                .mapToObj(i -> CompiledExpression.compile(SqlParser.expression(values[i]), List.of())
                        .castForInsert(fields.get(i).type())
                        .evaluate(nothing, EvaluationContext.random(NOW, 1)))
                .toList();
        return new Block(fields, columns, 1);
    }

    private static Hash128 hashOf(Block rows) {
        return RowHashes.of(rows.columns(), rows.rows()).unorderedDigest();
    }
}
