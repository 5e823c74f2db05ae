package io.shardgate.text.codec;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.DATE;
import static io.shardgate.type.SimpleType.DATE32;
import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.INT8;
import static io.shardgate.type.SimpleType.IPV4;
import static io.shardgate.type.SimpleType.IPV6;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.Utf8;
import io.shardgate.text.ValueParser;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class TextCodecsTest {
    private static final DataType TIME = DateTimeType.UTC;
    private static final DataType MILLIS = new DateTime64Type(3, null);
    private static final DataType NANOS = new DateTime64Type(9, null);
    private static final DataType NEW_YORK = new DateTimeType(ZoneId.of("America/New_York"));
    private static final DataType LEVEL = new EnumType(1, new TreeMap<>(Map.of(-1, "low", 2, "it's")));

    @Test
    void integersReachTheirLimitsAndNoFurther() {
        assertKept(INT8, "-128", "127", "0");
        assertKept(INT64, "-9223372036854775808", "9223372036854775807");
        assertKept(UINT64, "18446744073709551615");
        assertReadAs(UINT8, "7", "+7", "0000000000000000000000007");
        assertRefused(UINT8, "256", "-1", "", "-", "1.5", "1e2", " 1", "0x1");
        assertRefused(INT64, "9223372036854775808", "-9223372036854775809");
        assertRefused(UINT64, "18446744073709551616", "36893488147419103232", "1844674407370955161x");
    }

    @Test
    void aWholeNumberMayHaveAPoint() {
        assertReadAs(UINT8, "10", "10.0", "+10.00", "10.0000", "010.000");
        assertReadAs(INT64, "-9007199254740993", "-9007199254740993.00");
        assertReadAs(UINT64, "18446744073709551615", "18446744073709551615.0");
        assertRefused(UINT8, "256.0", "-1.0", "1.01", ".", "1.0.0");
        assertRefused(INT64, "1.23457E+15", "1.000", "-250.000");
        assertReadAs(SimpleType.BOOL, "true", "1.0");
        assertReadAs(LEVEL, "low", "-1.0");
    }

    @Test
    void aBareWholeNumberMayHaveAnExponent() {
        ValueParser parser = TextCodecs.numberParser(INT64, StatementSettings.DEFAULTS);
        Map.of("1e3", "1000", "-1.5E+1", "-15", "1500e-2", "15", "1.000", "1", "0e99999999999999999999", "0")
                .forEach((text, value) ->
                        assertThat(reprint(parser, INT64, text)).isEqualTo(value));
        assertThat(reprint(parser, INT64, "9.007199254740993e15")).isEqualTo("9007199254740993");
        for (String text : List.of("15e-1", "1e19", "1e99999999999999999999", "9007199254740993.5")) {
            assertThatThrownBy(() -> reprint(parser, INT64, text)).isInstanceOf(ShardgateException.class);
        }
    }

    @Test
    void aTimeThatWasNeverSetIsZero() {
        String[] unset = {
            "0000-00-00",
            "0000-00-00 00:00:00.000000",
            "0001-01-01",
            "0001-01-01T00:00:00",
            "0001-01-01T00:00:00Z",
            "0001-01-01 00:00:00 +0000 UTC"
        };
        assertReadAs(DATE, "1970-01-01", unset);
        assertReadAs(DATE32, "1970-01-01", unset);
        assertReadAs(MILLIS, "1970-01-01 00:00:00.000", unset);
        assertReadAs(NEW_YORK, "1969-12-31 19:00:00", unset);
        assertRefused(TIME, "0001-01-02", "0000-00-00 00:00:01", "2025-00-00", "0001-01-01T", "0000-00-000");
    }

    @Test
    void aBareIntegerThatIsUnlikelyAsSecondsCountsTicks() {
        ValueParser millis = TextCodecs.numberParser(MILLIS, StatementSettings.DEFAULTS);
        Map.of(
                        "3888000000", "1970-02-15 00:00:00.000",
                        "-864000000", "1969-12-22 00:00:00.000",
                        "2147483649", "1970-01-25 20:31:23.649",
                        "2147483648", "2038-01-19 03:14:08.000",
                        "3888000000.5", "2093-03-16 00:00:00.500")
                .forEach((text, time) ->
                        assertThat(reprint(millis, MILLIS, text)).isEqualTo(time));
        assertThat(reprint(TextCodecs.numberParser(NANOS, StatementSettings.DEFAULTS), NANOS, "-1000000000000"))
                .isEqualTo("1969-12-31 23:43:20.000000000");
        assertThatThrownBy(() -> reprint(millis, MILLIS, "-18446744073709551617"))
                .hasMessageContaining("range");
        assertReadAs(MILLIS, "2093-03-16 00:00:00.000", "3888000000");
    }

    @Test
    void floatsPrintAsInClickHouse() {
        assertKept(FLOAT64, "0.1", "-0", "0", "100000000000000000000", "1e21", "1.5e21", "0.000001", "1e-7", "2e23");
        assertKept(FLOAT64, "5e-324", "nan", "inf", "-inf", "123456789012345680000");
        assertKept(FLOAT32, "0.1", "1e-45", "11000000000", "123456790");
        assertReadAs(FLOAT64, "0.5", ".5", "+5E-1", "0.50");
        assertRefused(FLOAT32, "1e39", "1f", "0x1p3", "", ".", "1e", "1e+", "1,5");
    }

    @Test
    void decimalsAreCutToTheirScale() {
        assertKept(new DecimalType(5, 2), "999.99", "-0.01", "0", "100");
        assertKept(new DecimalType(38, 10), "-9999999999999999999999999999.9999999999", "1844674407.3709551616");
        assertReadAs(new DecimalType(5, 2), "1.5", "1.5000", "15e-1", "0.015E2", "0001.5");
        assertReadAs(new DecimalType(5, 2), "0", "0e999999999999999999999", "-0.");
        assertReadAs(new DecimalType(5, 2), "100", "1e2", "1.e2");
        assertRefused(new DecimalType(5, 2), "1000", "1e3", "1e99999999999999999999", "nan");
        assertReadAs(new DecimalType(5, 2), "0.3", "0.30000000000000004", "3.09e-1");
        assertReadAs(new DecimalType(5, 2), "-999.99", "-999.999");
        assertReadAs(new DecimalType(38, 2), "0", "-0.009", "1e-3", "1e-99999999999999999999");
    }

    @Test
    void datesMustExistAndFit() {
        assertKept(DATE, "1970-01-01", "2024-02-29", "2149-06-06");
        assertKept(DATE32, "1900-01-01", "2299-12-31");
        assertReadAs(DATE, "2025-03-14", "2025/3/14", "20250314", "14.03.2025", "3/14/2025", "2025-03-14T00:00:00Z");
        assertRefused(DATE, "2025-02-29", "1969-12-31", "2149-06-07", "03/04/2025", "2025-03-04 05:06:07", "19000");
    }

    @Test
    void oneInstantHasManySpellings() {
        assertReadAs(
                TIME,
                "2025-03-04 17:06:07",
                "2025-03-04T17:06:07.999Z",
                "2025-03-04T19:06:07+02:00",
                "2025-03-04T11:36:07-0530",
                "2025-03-04 18:06:07 +0100 CET",
                "2025-03-04 17:06:07 UTC",
                "1741107967",
                "1741107967000",
                "1741107967000000000",
                "20250304170607",
                "20250304T170607Z",
                "Tue, 04 Mar 2025 17:06:07 GMT",
                "04/Mar/2025:18:06:07 +0100",
                "March 4, 2025 5:06:07 PM");
        assertReadAs(MILLIS, "2025-03-04 05:06:07.089", "1741064767089", "1741064767.0899", "1741064767089999");
        assertReadAs(NANOS, "2025-03-04 05:06:07.089500000", "1741064767089.5");
    }

    @Test
    void timesNeverRollOver() {
        assertKept(TIME, "1970-01-01 00:00:00", "2106-02-07 06:28:15");
        assertKept(MILLIS, "1969-12-31 23:59:58.500", "2299-12-31 23:59:59.999");
        assertRefused(TIME, "2106-02-07 06:28:16", "2025-03-04 24:00:00", "2025-03-04 05:06:07 EST", "45000", "2025");
        assertRefused(NANOS, "2263-01-01 00:00:00", "2554-07-21 23:34:33.8", "9999999999999999999");
    }

    @Test
    void localTimesFollowTheirZoneAcrossItsTransitions() {
        ValueParser parser = TextCodecs.parser(NEW_YORK, StatementSettings.DEFAULTS);
        LongColumn column = new LongColumn();
        for (String time : List.of("2025-11-02 02:00:00", "2025-11-02 01:30:00", "2025-11-02 02:00:00")) {
            parser.parse(time.getBytes(UTF_8), 0, time.length(), column);
        }
        assertThat(column.values()).startsWith(1762066800, 1762061400, 1762066800);
        assertRefused(NEW_YORK, "2025-03-09 02:30:00");
    }

    @Test
    void aBareNumberIsACount() {
        Settings settings = StatementSettings.DEFAULTS;
        assertThat(reprint(TextCodecs.numberParser(DATE, settings), DATE, "19000"))
                .isEqualTo("2022-01-08");
        assertThat(reprint(TextCodecs.numberParser(TIME, settings), TIME, "20250304"))
                .startsWith("1970-08-23");
        ValueParser millis = TextCodecs.numberParser(MILLIS, settings);
        assertThat(reprint(millis, MILLIS, "-1500")).isEqualTo("1969-12-31 23:59:58.500");
        assertThat(reprint(millis, MILLIS, "1741064767")).isEqualTo("2025-03-04 05:06:07.000");
    }

    @Test
    void identifiersAreNormalised() {
        assertReadAs(SimpleType.UUID, "0f8fad5b-d9cb-469f-a165-70867728950e", "0F8FAD5BD9CB469FA16570867728950E");
        assertRefused(SimpleType.UUID, "0f8fad5b-d9cb", "0f8fad5b-d9cb-469f-a165x70867728950e");
        assertKept(IPV4, "0.0.0.0", "255.2.3.4");
        assertRefused(IPV4, "1.2.3", "1.2.3.256", "1.2.3.4.", "1..2.3");
        assertKept(IPV6, "::", "::1", "1::", "::1.2.3.4", "1:0:0:2::3", "1:0:2:3:4:5:6:7", "::100");
        assertReadAs(IPV6, "::ffff:192.2.3.4", "192.2.3.4", "0:0:0:0:0:FFFF:c002:0304");
        assertRefused(IPV6, "", ":", ":::", "1:", "1::2::3", "12345::", "1:2:3:4:5:6:7", "1:2:3:4:5:6:7:8::");
        assertReadAs(LEVEL, "low", "low", "-1");
        assertRefused(LEVEL, "Low", "3", "");
        assertReadAs(BOOL, "true", "1", "TRUE", "yes", "T");
    }

    @Test
    void containersHoldLiterals() {
        assertKept(new ArrayType(new NullableType(STRING)), "[]", "['it\\'s','a\\tb',NULL,'']");
        assertKept(new MapType(LEVEL, new ArrayType(DATE)), "{'it\\'s':['2025-03-04'],'low':[]}");
        assertReadAs(new ArrayType(STRING), "['a\\'b']", " [ 'a''b' , ] ");
        assertRefused(new ArrayType(UINT8), "[1", "[1,,2]", "[1 2]", "[1]]", "1", "[1,256]", "['1]");
    }

    @Test
    void stringsAreStrictlyUtf8() {
        assertKept(STRING, "", "plain ASCII, then é € 🙂");
        for (String hex : List.of("e9", "c080", "e08080", "eda080", "f4908080", "f09f99", "80")) {
            byte[] bytes = HexFormat.of().parseHex("4142434445464748" + hex);
            assertThat(Utf8.isValid(bytes, 0, bytes.length)).as(hex).isFalse();
        }
    }

    @Test
    void aCharacterCannotBeSplitBetweenTwoValues() {
        byte[] bytes = "aéa".getBytes(UTF_8);
        assertThat(Utf8.areValid(new BytesColumn(0, bytes, new int[] {0, 1, 3, 4}), 0))
                .isTrue();
        assertThat(Utf8.areValid(new BytesColumn(0, bytes, new int[] {0, 2, 2, 4}), 0))
                .isFalse();
    }

    private static void assertKept(DataType type, String... texts) {
        for (String text : texts) {
            assertReadAs(type, text, text);
        }
    }

    private static void assertReadAs(DataType type, String printed, String... texts) {
        for (String text : texts) {
            assertThat(reprint(TextCodecs.parser(type, StatementSettings.DEFAULTS), type, text))
                    .as(text)
                    .isEqualTo(printed);
        }
    }

    private static void assertRefused(DataType type, String... texts) {
        ValueParser parser = TextCodecs.parser(type, StatementSettings.DEFAULTS);
        for (String text : texts) {
            Column column = type.newColumn();
            assertThatThrownBy(() -> parser.parse(text.getBytes(UTF_8), 0, text.length(), column), "%s", text)
                    .isInstanceOfSatisfying(
                            ShardgateException.class,
                            e -> assertThat(e.details()).containsKey("value"));
            assertThat(column.byteSize()).isZero();
        }
    }

    private static String reprint(ValueParser parser, DataType type, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        Column column = type.newColumn();
        parser.parse(bytes, 0, bytes.length, column);
        BytesColumn printed = new BytesColumn(0);
        printed.append("an earlier row");
        TextCodecs.printer(type).print(column, 0, printed);
        return printed.getString(1);
    }
}
