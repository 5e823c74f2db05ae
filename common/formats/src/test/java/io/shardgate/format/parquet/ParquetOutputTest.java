package io.shardgate.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.settings.Settings;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.RowGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetOutputTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            compression_method,               zstd
            compression_method,               snappy
            compression_method,               lz4
            compression_method,               gzip
            compression_method,               none
            string_as_string,                 0
            enum_as_byte_array,               0
            date_as_uint16,                   1
            datetime_as_uint32,               1
            fixed_string_as_fixed_byte_array, 0
            """)
    void everyTypeIsReadBack(String setting, String value) {
        Block block = new RandomBlocks(new Random(1))
                .withBinaryStrings()
                .withOnly(ParquetOutputTest::fitsParquet)
                .ofEveryType(300);

        byte[] file = FormatFixture.write(OutputFormat.PARQUET, block, with(setting, value));

        Block read = FormatFixture.of(InputFormat.PARQUET, block.fields()).block(file);
        assertThat(FormatFixture.write("RowBinary", read)).isEqualTo(FormatFixture.write("RowBinary", block));
    }

    @Test
    void hasClickHousesLogicalTypes() throws IOException {
        byte[] theirs = SampleFiles.file("clickhouse-types");
        Block block = SampleFiles.table(
                        "i128 Int128",
                        "u256 UInt256",
                        "uuid UUID",
                        "v4 IPv4",
                        "v6 IPv6",
                        "word Enum8('red' = 5)",
                        "at DateTime('Asia/Tokyo')",
                        "fine DateTime64(7)",
                        "pair Tuple(UInt8, String)",
                        "fixed FixedString(2)",
                        "json JSON",
                        "wide Decimal(76, 1)")
                .block(theirs);

        assertThat(typesIn(FormatFixture.write("Parquet", block))).isEqualTo(typesIn(theirs));
    }

    @Test
    void usesOnlyEncodingsThatEveryReaderKnows() throws IOException {
        Block block = new RandomBlocks(new Random(2))
                .withOnly(ParquetOutputTest::fitsParquet)
                .ofEveryType(300);

        assertThat(SampleFiles.footerOf(FormatFixture.write("Parquet", block)).getRow_groups())
                .flatMap(RowGroup::getColumns)
                .flatMap(chunk -> chunk.getMeta_data().getEncodings())
                .containsOnly(Encoding.PLAIN, Encoding.RLE, Encoding.RLE_DICTIONARY);
    }

    @Test
    void refusesWhatItCannotWrite() {
        Block late = FormatFixture.of("TSV", "at DateTime64(7)").block("2299-01-01 00:00:00".getBytes(UTF_8));
        Block states =
                Block.empty(SampleFiles.table("n AggregateFunction(sum, UInt8)").fields());

        assertThatThrownBy(() -> FormatFixture.write("Parquet", late)).hasMessageContaining("end in 2262");
        assertThatThrownBy(() -> FormatFixture.write("Parquet", states)).hasMessageContaining("finalizeAggregation");
        assertThatThrownBy(() -> FormatFixture.write(OutputFormat.PARQUET, late, with("compression_method", "brotli")))
                .hasMessageContaining("not written with brotli");
    }

    /** With 7 or 8 digits, a random time may be later than Parquet's nanoseconds go. */
    private static boolean fitsParquet(DataType type) {
        return !(type instanceof DateTime64Type time && (time.precision() == 7 || time.precision() == 8));
    }

    private static Settings with(String setting, String value) {
        return FormatFixture.SETTINGS.with(Map.of("output_format_parquet_" + setting, value));
    }

    private static List<String> typesIn(byte[] file) throws IOException {
        return SampleFiles.footerOf(file).getSchema().stream()
                .skip(1)
                .map(each -> each.getName() + " " + each.getRepetition_type() + " " + each.getType() + " "
                        + each.getType_length() + " " + each.getLogicalType())
                .toList();
    }
}
