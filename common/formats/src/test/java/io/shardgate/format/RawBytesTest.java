package io.shardgate.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Strings that are not UTF-8, and the states of aggregates. */
class RawBytesTest {
    private static final String STATE = "s AggregateFunction(sum, UInt64)";
    private static final byte[] BYTES = HexFormat.of().parseHex("fffe0041e28242f09f9880eda08022e2");

    private final Block block = new Block(
            List.of(new Field("s", SimpleType.STRING)),
            List.of(new BytesColumn(0, BYTES, new int[] {0, BYTES.length})),
            1);

    @Test
    void binaryFormatsAndFunctionsGiveAnyBytes() {
        for (String format : List.of("RowBinary", "Native")) {
            assertHoldsTheBytes(FormatFixture.of(format, "s String").block(FormatFixture.write(format, block)));
        }
        assertHoldsTheBytes(FormatFixture.of("Values", "s String")
                .block(("(unhex('" + HexFormat.of().formatHex(BYTES) + "'))").getBytes(UTF_8)));
    }

    @Test
    void textFormatsNeedTheSetting() {
        for (String format : List.of("TSV", "CSV", "Values", "JSONEachRow", "JSONCompactEachRow", "LineAsString")) {
            FormatFixture table = FormatFixture.of(format, "s String");
            // The first two bytes would otherwise be the byte order mark of UTF-16.
            assertHoldsTheBytes(
                    table.with("input_format_allow_invalid_utf8", "1").block(FormatFixture.write(format, block)));
        }
        assertThat(FormatFixture.of("TSV", "s Array(String)").refusal("['é']".getBytes(ISO_8859_1)))
                .hasMessageContaining("input_format_allow_invalid_utf8=1");
    }

    @Test
    void jsonDocumentsReplaceEachRunOfBadBytesOnce() {
        String replaced = "\"\uFFFD\\u0000A\uFFFDB😀\uFFFD\\\"\uFFFD\"";
        Settings validating = FormatFixture.SETTINGS.with(Map.of("output_format_json_validate_utf8", "1"));

        assertThat(FormatFixture.write("JSONCompact", block)).containsSequence(replaced.getBytes(UTF_8));
        assertThat(FormatFixture.write(OutputFormat.JSON_EACH_ROW, block, validating))
                .containsSequence(replaced.getBytes(UTF_8));
    }

    @Test
    void noFormatReadsAState() {
        Map.of(
                        "TSV",
                        "abc",
                        "CSV",
                        "\"abc\"",
                        "Values",
                        "('abc')",
                        "JSONEachRow",
                        "{\"s\":\"abc\"}",
                        "RowBinary",
                        "12345678",
                        "Native",
                        "\1\1\1s\036AggregateFunction(sum, UInt64)12345678")
                .forEach((format, body) -> assertThat(
                                FormatFixture.of(format, STATE).refusal(body))
                        .as(format)
                        .hasMessageContainingAll("column s", "-State"));
        assertThat(FormatFixture.of("Values", STATE)
                        .refusal("(unhex('0100000000000000'))")
                        .details())
                .containsEntry("column", "s");
    }

    @Test
    void anOmittedStateIsEmptyAndNoBinaryFormatWritesIt() {
        Block states = FormatFixture.of("RowBinaryWithDefaults", STATE).block(new byte[] {1});

        assertThat(((BytesColumn) states.column(0)).length(0)).isZero();
        for (String format : List.of("RowBinaryWithNames", "Native")) {
            assertThatThrownBy(() -> FormatFixture.write(format, states))
                    .hasMessageContainingAll("column s", "finalizeAggregation");
        }
    }

    @Test
    void aHeadersSimpleAggregateFunctionIsItsPlainType() {
        String type = "SimpleAggregateFunction(max, UInt8)";
        String header = "\1n" + (char) type.length() + type;
        Map.of(
                        "Native",
                        "\1\1" + header + "\7",
                        "RowBinaryWithNamesAndTypes",
                        "\1" + header + "\7",
                        "TSV",
                        "n\n" + type + "\n7")
                .forEach((format, body) -> assertThat(
                                FormatFixture.of(format, "n UInt8").rows(body))
                        .isEqualTo("(7)"));
    }

    private static void assertHoldsTheBytes(Block read) {
        BytesColumn strings = (BytesColumn) read.column(0);
        assertThat(read.rows()).isOne();
        assertThat(Arrays.copyOf(strings.bytes(), strings.end(0))).isEqualTo(BYTES);
    }
}
