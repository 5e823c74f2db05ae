package io.shardgate.format.rowbinary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.FormatFixture;
import java.io.ByteArrayInputStream;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BinaryInputTest {
    @Test
    void defaultFlagsOmitValues() {
        InputBlock block = FormatFixture.of("RowBinaryWithDefaults", "k Int8", "v String")
                .open(new ByteArrayInputStream(hex("0001 01  01 000178")))
                .read(10, 1000);
        assertThat(FormatFixture.write("Values", block.block())).asString().isEqualTo("(1,''),(0,'x')");
        assertThat(block.omitted()).map(BitSet::toString).containsExactly("{1}", "{0}");
    }

    @Test
    void valuesOutsideTheirTypeAreRefused() {
        Map.of(
                        "Bool",
                        "02",
                        "Decimal(39, 0)",
                        "00000000 80965f9b b358a60e 4f9550f0 03000000 00000000 00000000 00000000",
                        "Enum8('a' = 1)",
                        "00",
                        "Date32",
                        "ffffff7f",
                        "Decimal(2, 0)",
                        "9cffffff",
                        "Decimal(20, 0)",
                        "0000f09cd2a13894faffffffffffffff",
                        "Nullable(Int8)",
                        "0200")
                .forEach((type, bytes) -> assertThat(FormatFixture.of("RowBinary", "v " + type)
                                .refusal(hex(bytes))
                                .details())
                        .as(type)
                        .containsEntry("row", 1L)
                        .containsKeys("column", "value"));
    }

    @Test
    void headersAreMatchedByName() {
        Block sent = FormatFixture.of("Values", "V String", "x Array(String)", "k Int32")
                .block("('a',['?'],1)".getBytes(UTF_8));
        for (String format : List.of("Native", "RowBinaryWithNamesAndTypes")) {
            FormatFixture table = FormatFixture.of(format, "k Int32", "v LowCardinality(String)", "n Int8");
            assertThat(table.rows(FormatFixture.write(format, sent))).isEqualTo("(1,'a',0)");
        }
        assertThat(FormatFixture.of("RowBinaryWithNamesAndTypes", "k Int64")
                        .refusal(FormatFixture.write("RowBinaryWithNamesAndTypes", sent)))
                .hasMessage("The field 'k' is declared as 'Int32', but its column is Int64");
    }

    @Test
    void aNativeErrorNamesTheRowThatHoldsTheElement() {
        byte[] block = hex("01 02 0176 0b" + HexFormat.of().formatHex("Array(Bool)".getBytes(UTF_8))
                + "0300000000000000 0400000000000000 01 01 01 07");
        assertThat(FormatFixture.of("Native", "v Array(Bool)").refusal(block).details())
                .containsEntry("row", 2L)
                .containsEntry("value", "7");
    }

    @Test
    void claimedSizesAreNotBelieved() {
        FormatFixture table = FormatFixture.of("Native", "v Int8");
        assertThat(table.refusal(hex("01 8080808008 0176 04496e7438")).code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
        assertThat(table.refusal(hex("01 808040 0176 04496e7438 00")).code()).isEqualTo(ErrorCode.CANNOT_READ_ALL_DATA);
        assertThat(FormatFixture.of("RowBinary", "v String")
                        .refusal(hex("ffffffff7f"))
                        .code())
                .isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    @Test
    void nativeColumnsOfOtherTypesAreConvertedExactly() {
        byte[] sent = FormatFixture.write(
                "Native", FormatFixture.of("Values", "k Nullable(Int64)").block("(1),(NULL),(300)".getBytes(UTF_8)));
        assertThat(FormatFixture.of("Native", "k Int16").rows(sent)).isEqualTo("(1),(0),(300)");
        assertThat(FormatFixture.of("Native", "k Int8").refusal(sent).details())
                .containsEntry("row", 3L)
                .containsEntry("column", "k");
    }
}
