package io.shardgate.format.parquet;

import static io.shardgate.format.parquet.SampleFiles.ORDERS;
import static io.shardgate.format.parquet.SampleFiles.file;
import static io.shardgate.format.parquet.SampleFiles.table;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.RowReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetInputTest {
    private static final byte[] ARROW_ORDERS = file("arrow-orders-snappy");
    private static final List<String> ORDER_ROWS = List.of(
            "'Zoë',19.99,'2025-03-04','2025-03-04 05:06:07.123456',0.1,true,['a',NULL,'b'],{'x':1,'y':NULL},"
                    + "('Oslo',59.5),['p','q'],[2,-3],[[1,2],[],[3]]",
            "'',-0.01,'1969-12-31','1969-12-31 23:59:59.999999',-inf,false,[],{},(NULL,NULL),[],[],[[]]",
            "NULL,NULL,NULL,NULL,NULL,NULL,[],{},(NULL,NULL),[],[],[]");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "arrow-orders-snappy",
                "arrow-orders-gzip",
                "arrow-orders-lz4",
                "arrow-orders-brotli",
                "arrow-orders-pages",
                "arrow-orders-checksums",
                "arrow-orders-v2-zstd",
                "arrow-orders-v2-none",
                "spark-orders-snappy",
                "spark-orders-v2-zstd",
                "spark-orders-legacy-lz4",
                "duckdb-orders-snappy",
                "duckdb-orders-v2-zstd",
                "clickhouse-orders-zstd",
                "clickhouse-orders-lz4"
            })
    void everyWriterAndCodecGivesTheSameRows(String name) {
        RowReader reader = open(ORDERS, file(name));

        assertThat(ORDERS.rows(reader))
                .isEqualTo(IntStream.range(0, 120)
                        .mapToObj(id -> "(" + id + "," + ORDER_ROWS.get(id % 3) + ")")
                        .collect(joining(",")));
        assertThat(reader.skippedFields()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            arrow-types      | millis DateTime64(3)                | ('2025-03-04 05:06:07.123'),('1969-12-31 23:59:59.999')
            arrow-types      | millis DateTime64(9)                | ('2025-03-04 05:06:07.123000000'),('1969-12-31 23:59:59.999000000')
            arrow-types      | naive DateTime64(6, 'Asia/Tokyo')   | ('2025-03-04 14:06:07.123456'),('1970-01-01 08:59:59.999999')
            arrow-types      | nanos DateTime64(9)                 | ('2025-03-04 05:06:07.123456789'),('1969-12-31 23:59:59.999999999')
            arrow-types      | nanos Date32                        | ('2025-03-04'),('1969-12-31')
            arrow-types      | clock DateTime64(3)                 | ('1970-01-01 01:02:03.004'),('1970-01-01 00:00:00.000')
            arrow-types      | u8 UInt8                            | (255),(0)
            arrow-types      | u32 Int64                           | (1),(4294967295)
            arrow-types      | u64 Int128                          | (1),(18446744073709551615)
            arrow-types      | i64 String                          | ('1'),('-9223372036854775808')
            arrow-types      | half Float64                        | (-1.5),(5.960464477539063e-8)
            arrow-types      | real Decimal(3, 1)                  | (2),(1.5)
            arrow-types      | wide Decimal(76, 1)                 | (1.5),(-999999999999999999999999999999999999999999999999999999999999999999.9)
            arrow-types      | uuid UUID                           | ('00112233-4455-6677-8899-aabbccddeeff'),('00000000-0000-0000-0000-000000000000')
            arrow-types      | fixed UUID                          | ('00112233-4455-6677-8899-aabbccddeeff'),('01000000-0000-0000-0000-000000000000')
            arrow-types      | fixed IPv6                          | ('11:2233:4455:6677:8899:aabb:ccdd:eeff'),('100::')
            arrow-types      | word Enum8('blue' = 1, 'red' = 2)   | ('red'),('blue')
            arrow-types      | word LowCardinality(FixedString(4)) | ('red\\0'),('blue')
            arrow-types      | json JSON                           | ('{"a":[2],"b":1}'),('{}')
            arrow-types      | nothing Nullable(UUID)              | (NULL),(NULL)
            arrow-types      | nothing Array(String)               | ([]),([])
            arrow-types      | lists Array(UInt16)                 | ([1,2,3]),([0,4,300])
            arrow-types      | lists String                        | ('[1,2,3]'),('[NULL,4,300]')
            spark-types      | late DateTime64(3)                  | ('2299-12-31 23:59:59.500')
            spark-two-levels | ints Array(Int8)                    | ([1,2])
            spark-two-levels | grid Array(Array(Int8))             | ([[1],[2,3]])
            spark-two-levels | structs Array(Tuple(a Int8))        | ([(1)])
            duckdb-types     | uuid UUID                           | ('00112233-4455-6677-8899-aabbccddeeff')
            duckdb-types     | word Enum8('red' = 1)               | ('red')
            duckdb-types     | small Decimal(40, 2)                | (-1.5)
            clickhouse-types | i128 Int128                         | (-2)
            clickhouse-types | u256 UInt256                        | (115792089237316195423570985008687907853269984665640564039457584007913129639935)
            clickhouse-types | uuid UUID                           | ('00112233-4455-6677-8899-aabbccddeeff')
            clickhouse-types | v4 IPv4                             | ('255.0.0.1')
            clickhouse-types | v6 IPv6                             | ('2001:db8::1')
            clickhouse-types | word Enum8('red' = 1)               | ('red')
            clickhouse-types | at DateTime                         | ('2106-02-07 06:28:15')
            clickhouse-types | fine DateTime64(7)                  | ('2025-03-04 05:06:07.1234567')
            clickhouse-types | pair Tuple(n UInt8, s String)       | ((1,'a'))
            clickhouse-types | fixed String                        | ('a')
            clickhouse-types | json JSON                           | ('{"a":1}')
            clickhouse-types | wide Decimal(2, 1)                  | (-1.5)
            """)
    void readsEachType(String name, String column, String rows) {
        assertThat(table(column).rows(file(name))).isEqualTo(rows);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            arrow-types | millis DateTime       | 2 | 1969-12-31 23:59:59.999
            arrow-types | late DateTime64(6)    | 2 | 9999-12-31T00:00:00Z
            arrow-types | early Date32          | 2 | 0001-01-01
            arrow-types | u8 Int8               | 1 | 255
            arrow-types | u32 Int32             | 2 | 4294967295
            arrow-types | u64 Int64             | 2 | 18446744073709551615
            arrow-types | i64 UInt64            | 2 | -9223372036854775808
            arrow-types | real Int32            | 2 | 1.5
            arrow-types | word Enum8('red' = 1) | 2 | blue
            arrow-types | word FixedString(3)   | 2 | blue
            arrow-types | lists Array(UInt8)    | 2 | 300
            spark-types | late DateTime64(9)    | 1 | 2299-12-31T23:59:59.500Z
            """)
    void refusesAValueThatDoesNotFit(String name, String column, long row, String value) {
        ShardgateException refusal = table(column).refusal(file(name));

        String columnName = column.substring(0, column.indexOf(' '));
        assertThat(refusal.details()).isEqualTo(Map.of("row", row, "column", columnName, "value", value));
        assertThat(refusal.message())
                .startsWith("Row " + row + ", column " + columnName)
                .contains(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spark-types         | variant String               | NOT_IMPLEMENTED     | VARIANT
            duckdb-types        | span String                  | NOT_IMPLEMENTED     | INTERVAL
            arrow-types         | u8 Array(UInt8)              | TYPE_MISMATCH       | Column u8
            arrow-types         | lists UInt8                  | CANNOT_CONVERT_TYPE | Column lists
            arrow-orders-snappy | place Tuple(x Int8, y Int8)  | TYPE_MISMATCH       | every value would be lost
            arrow-orders-snappy | place Tuple(Float32)         | TYPE_MISMATCH       | number of elements
            arrow-orders-snappy | place Map(String, String)    | TYPE_MISMATCH       | only a map
            arrow-orders-snappy | ID UInt32                    | INCORRECT_DATA      | Letter case counts
            """)
    void refusesAColumnThatItCannotFill(String name, String column, ErrorCode code, String cause) {
        ShardgateException refusal = table(column).refusal(file(name));

        assertThat(refusal.code()).isEqualTo(code);
        assertThat(refusal.message()).contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            place.city String                     | ('Oslo'),(''),(''),
            place Tuple(Float32, String)          | ((59.5,'Oslo')),((0,'')),((0,'')),
            place Tuple(zip UInt8, city String)   | ((0,'Oslo')),((0,'')),((0,'')),
            place Nullable(JSON)                  | ('{"city":"Oslo","lat":59.5}'),('{}'),(NULL),
            counts Array(Tuple(k String, v Int8)) | ([('x',1),('y',0)]),([]),([]),
            counts JSON                           | ('{"x":1}'),('{}'),('{}'),
            items Map(String, Int8)               | ({'p':2,'q':-3}),({}),({}),
            items Array(Tuple(qty Int8))          | ([(2),(-3)]),([]),([]),
            """)
    void readsNestedColumnsInOtherShapes(String column, String firstRows) {
        assertThat(table(column).rows(ARROW_ORDERS)).startsWith(firstRows);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            Map(Int8, Int8)                    | ({1:2})   | Array(Tuple(value Int8, key Int8)) | ([(2,1)])
            Map(Int8, Int8)                    | ({1:2})   | Array(Tuple(key Int8, n Int8))     | ([(1,2)])
            Array(Tuple(value Int8, key Int8)) | ([(2,1)]) | Map(Int8, Int8)                    | ({1:2})
            Tuple(Int8, Int8)                  | ((1,2))   | Tuple(`2` Int8, `1` Int8)          | ((2,1))
            """)
    void namesCountBeforePositions(String written, String row, String wanted, String expected) {
        assertThat(table("c " + wanted).rows(SampleFiles.written("c " + written, row)))
                .isEqualTo(expected);
    }

    @Test
    void aJsonColumnKeepsFloatsThatAreNoNumbersAndFollowsTheSettings() {
        byte[] floats = SampleFiles.written("c Tuple(a Float64, b Float32)", "((nan,-inf))");
        assertThat(table("c JSON").rows(floats)).isEqualTo("('{\"a\":\"nan\",\"b\":\"-inf\"}')");

        byte[] twice = SampleFiles.written("c Map(String, Int8)", "({'a':1,'a':2})");
        assertThat(table("c JSON").refusal(twice).message()).contains("twice");
        assertThat(table("c JSON").with("type_json_skip_duplicated_paths", "1").rows(twice))
                .isEqualTo("('{\"a\":1}')");
    }

    @Test
    void aUuidFillsSixteenBytes() {
        byte[] file = SampleFiles.written("c UUID", "('30313233-3435-3637-3839-616263646566')");

        assertThat(table("c FixedString(16)").rows(file)).isEqualTo("('0123456789abcdef')");
    }

    @Test
    void readsBytesAsTheyAre() {
        BytesColumn raw =
                (BytesColumn) table("raw String").block(file("arrow-types")).column(0);

        assertThat(Arrays.copyOf(raw.bytes(), raw.end(1))).containsExactly(0xFF, 0);
        assertThat(table("long String").rows(file("spark-types"))).isEqualTo("('" + "ab".repeat(300_000) + "')");
    }

    @Test
    void aRepeatedFieldWithoutAWrapperIsAList() throws IOException {
        byte[] file = SampleFiles.withFooter(file("spark-two-levels"), footer -> {
            // The wrapper of the first column is required, so no level changes when it goes.
            footer.getSchema().remove(1);
            footer.getSchema().get(1).setName("ints");
        });

        assertThat(table("ints Array(Int8)").rows(file)).isEqualTo("([1,2])");
    }

    @Test
    void missingColumnsAndNullsAreOmittedAndUnreadColumnsAreNamed() {
        RowReader reader = open(table("ID UInt8", "name String", "items.qty Array(Int8)"), ARROW_ORDERS);

        assertThat(reader.read(3, Long.MAX_VALUE).omitted())
                .map(BitSet::toString)
                .containsExactly("{0, 1, 2}", "{2}", "{}");
        assertThat(reader.skippedFields()).contains("id", "place", "items.sku").doesNotContain("name", "items");
    }

    @Test
    void followsClickHousesSettings() throws IOException {
        FormatFixture anyCase = table("ID UInt8").with("input_format_parquet_case_insensitive_column_matching", "1");
        byte[] ambiguous = SampleFiles.withFooter(
                ARROW_ORDERS, footer -> footer.getSchema().get(2).setName("Id"));
        assertThat(anyCase.rows(ARROW_ORDERS)).startsWith("(0),(1),");
        assertThat(anyCase.refusal(ambiguous).code()).isEqualTo(ErrorCode.DUPLICATE_COLUMN);

        for (String missing : List.of("other UInt8", "place Tuple(city String, other UInt8)")) {
            FormatFixture strict = table("id UInt8", missing).with("input_format_parquet_allow_missing_columns", "0");
            assertThat(strict.refusal(ARROW_ORDERS).code()).isEqualTo(ErrorCode.THERE_IS_NO_COLUMN);
        }

        Map.of("name String", 3L, "tags Array(String)", 1L).forEach((column, row) -> {
            ShardgateException refusal =
                    table(column).with("input_format_null_as_default", "0").refusal(ARROW_ORDERS);
            assertThat(refusal.code()).isEqualTo(ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN);
            assertThat(refusal.details()).containsEntry("row", row);
        });
    }

    @Test
    void aFileWithoutRowsGivesNone() {
        assertThat(table("id UInt8").rows(file("arrow-empty"))).isEmpty();
    }

    @Test
    void blocksAndRowNumbersDoNotDependOnRowGroups() {
        Block numbers = new Block(
                table("n UInt32").fields(),
                List.of(new LongColumn(LongStream.range(0, 140_000).toArray())),
                140_000);
        byte[] file = FormatFixture.write("Parquet", numbers);
        RowReader reader = open(table("n UInt32"), file);

        assertThat(reader.read(135_000, Long.MAX_VALUE).block().rows()).isEqualTo(135_000);
        assertThat(((LongColumn) reader.read(1, Long.MAX_VALUE).block().column(0)).get(0))
                .isEqualTo(135_000);
        assertThat(table("n UInt16").refusal(file).details()).containsEntry("row", 65_537L);
    }

    private static RowReader open(FormatFixture table, byte[] file) {
        return table.open(new ByteArrayInputStream(file));
    }
}
