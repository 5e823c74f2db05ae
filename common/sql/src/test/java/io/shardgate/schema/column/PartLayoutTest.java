package io.shardgate.schema.column;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.TestSchemas;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.math.BigInteger;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartLayoutTest {
    /** The part has one row, with the first value of each case. Each alteration is a statement of its own. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            v UInt8 | 200 | MODIFY COLUMN v Int16; MODIFY COLUMN v Nullable(String) | '200'
            v String | '007' | MODIFY COLUMN v UInt8; MODIFY COLUMN v String | '7'
            v Enum8('a' = 1) | 'a' | MODIFY COLUMN v Int8; MODIFY COLUMN v String | '1'
            v Array(Enum8('a' = 1)) | ['a'] | MODIFY COLUMN v Array(Enum16('b' = 1)); MODIFY COLUMN v Array(String) | ['b']
            v Nullable(UInt8) | NULL | MODIFY COLUMN v UInt8 DEFAULT k + 7; MODIFY COLUMN v Nullable(UInt8) DEFAULT 1 | 7
            v UInt8 | 1 | DROP COLUMN v; ADD COLUMN v String DEFAULT 'new' | 'new'
            v UInt8 | 1 | RENAME COLUMN v TO w; RENAME COLUMN w TO x; ADD COLUMN v UInt8 DEFAULT x + 1 | 2
            a UInt8 | 1 | ADD COLUMN v UInt8 DEFAULT 5; MODIFY COLUMN v DEFAULT 6 | 5
            a UInt8 | 1 | ADD COLUMN v UInt8; MODIFY COLUMN v String | '0'
            a UInt8 | 4 | ADD COLUMN v UInt8 DEFAULT a * 2; MODIFY COLUMN v REMOVE DEFAULT; DROP COLUMN a | 8
            v UInt8 | 1 | MODIFY COLUMN v ALIAS 2; MODIFY COLUMN v DEFAULT 3 | 3
            `n.a` Array(UInt8) | [1, 2] | ADD COLUMN `n.b` Array(UInt8); DROP COLUMN `n.a`; ADD COLUMN v UInt8 DEFAULT length(`n.b`) | 2
            """)
    void readsAPartAsIfEachAlterHadRewrittenIt(String column, String value, String alterations, String expected) {
        Schema written = TestSchemas.of("CREATE TABLE t (k UInt8, " + column + ") ENGINE = MergeTree ORDER BY k");
        List<Field> stored = written.table(TestSchemas.name("t")).columns().fields();
        List<Column> values = List.of(
                new LongColumn(new long[] {0}), valueOf(value, stored.get(1).type()));
        Schema schema = written;
        for (String alteration : alterations.split(";", -1)) {
            schema = TestSchemas.apply(schema, "ALTER TABLE t " + alteration);
        }
        LocalTable table = schema.storageOf(TestSchemas.name("t"));
        List<Field> wanted =
                List.of(table.columns().fields().get(table.columns().positionOf("v")));

        PartLayout layout = table.layoutOfPart(stored, written.version());
        List<Integer> positions = layout.positionsFor(wanted);
        Block read = layout.read(
                wanted, position -> values.get(positions.get(positions.indexOf(position))), 1, Instant.EPOCH);

        TextBuffer text = new TextBuffer();
        TextCodecs.literalPrinter(wanted.get(0).type()).print(read.column(0), 0, text);
        assertThat(new String(text.bytes(), 0, text.end(), UTF_8)).isEqualTo(expected);
        assertThat(layout.positionOf("k")).isZero();
        assertThat(layout.positionOf("v")).isNegative();
    }

    /** A type that is said to keep every value must take the old type's extremes, which are never checked. */
    @Test
    void aTypeThatNeedsNoCheckHoldsTheExtremes() {
        Map<String, List<String>> extremes = new LinkedHashMap<>();
        for (int bits : new int[] {8, 16, 32, 64, 128}) {
            BigInteger half = BigInteger.TWO.pow(bits - 1);
            extremes.put(
                    "Int" + bits,
                    List.of(
                            half.negate().toString(),
                            half.subtract(BigInteger.ONE).toString()));
            extremes.put(
                    "UInt" + bits,
                    List.of("0", half.shiftLeft(1).subtract(BigInteger.ONE).toString()));
        }
        extremes.put("Bool", List.of("true"));
        extremes.put("Float32", List.of("3e38", "nan", "0.5"));
        extremes.put("Float64", List.of("1e308", "-inf", "0.5"));
        extremes.put("Decimal(9, 2)", List.of("-9999999.99"));
        extremes.put("Decimal(20, 0)", List.of("99999999999999999999"));
        extremes.put("Decimal(38, 4)", List.of("9".repeat(34) + ".9999"));
        extremes.put("Date", List.of("1970-01-01", "2149-06-06"));
        extremes.put("Date32", List.of("1900-01-01", "2299-12-31"));
        extremes.put("DateTime", List.of("1970-01-01 00:00:00", "2106-02-07 06:28:15"));
        extremes.put("DateTime64(3, 'Asia/Tokyo')", List.of("1900-01-02 00:00:00", "2299-12-31 00:00:00.999"));
        extremes.put("DateTime64(8)", List.of("1900-01-01 00:00:00", "2299-12-31 23:59:59"));
        extremes.put("DateTime64(9)", List.of("1900-01-01 00:00:00", "2262-01-01 00:00:00"));
        extremes.put("Enum8('a' = -128)", List.of("a"));
        extremes.put("FixedString(2)", List.of("ab"));
        extremes.put("IPv4", List.of("255.255.255.255"));
        extremes.put("String", List.of("text"));
        int widenings = 0;
        for (String from : extremes.keySet()) {
            for (String to : extremes.keySet()) {
                DataType source = SqlParser.type(from);
                if (Widenings.holdsEveryValue(source, SqlParser.type(to))) {
                    widenings++;
                    TypeChange change = new TypeChange(source, SqlParser.type(to));
                    for (String value : requireNonNull(extremes.get(from))) {
                        assertThatCode(() -> change.apply(valueOf("'" + value + "'", source)))
                                .as("%s from %s to %s", value, from, to)
                                .doesNotThrowAnyException();
                    }
                }
            }
        }
        assertThat(widenings).isGreaterThan(100);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            UInt16 | 256 | UInt8
            Int8 | -1 | UInt64
            UInt64 | 9007199254740993 | Float64
            Float64 | 1.5 | Int64
            Decimal(9, 2) | '1.25' | Decimal(9, 1)
            String | 'x' | Nullable(UInt8)
            Enum8('a' = 1, 'b' = 2) | 'b' | Enum8('a' = 1)
            Array(Nullable(UInt8)) | [NULL] | Array(UInt8)
            """)
    void refusesAValueThatDoesNotFit(String from, String value, String to) {
        TypeChange change = new TypeChange(SqlParser.type(from), SqlParser.type(to));
        Column stored = valueOf(value, SqlParser.type(from));

        assertThat(change.keepsEveryValue()).isFalse();
        assertThatThrownBy(() -> change.apply(stored)).isInstanceOf(ShardgateException.class);
    }

    private static Column valueOf(String literal, DataType type) {
        return CompiledExpression.compile(SqlParser.expression(literal), List.of())
                .castForInsert(type)
                .evaluate(new Block(List.of(), List.of(), 1), EvaluationContext.random(Instant.EPOCH, 1));
    }
}
