package io.shardgate.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.format.rowbinary.BinaryPrimitives;
import io.shardgate.settings.RequestLimits;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.TextBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The stored texts are what ClickHouse 26.7 prints, except where a test says otherwise. */
class JsonTypeTest {
    @Test
    void anObjectIsStoredAsItsSortedPaths() {
        assertStored("JSON", """
                { "b":1, "a":{"z":null,"y":{}}, "a.c":2, "a-":1, "B":1, "é":1 } => {"B":1,"a-":1,"a":{"c":2},"b":1,"é":1}
                {"a.b":2,"a-":3,"a":1} => {"a":1,"a-":3,"a":{"b":2}}
                {"":1,"a":{"":2},".b":3,"c.":4,"d..e":5} => {"":1,"":{"b":3},"a":{"":2},"c":{"":4},"d":{"":{"e":5}}}
                {"a":[1, "x",null,{"z":1,"a":null,"b.c":1},[1]],"b":[],"d":[{}]} => {"a":[1,"x",null,{"b":{"c":1},"z":1},[1]],"b":[],"d":[{}]}
                {"\\u0062/":true,"a":"\\u00e9\\/\\u0001\\ud83d\\ude00\\u2028"} => {"a":"é\\/\\u0001😀\\u2028","b\\/":true}
                {"a":1.0,"c":1.50,"e":100,"g":1e-7,"h":-0.0} => {"a":1,"c":1.5,"e":100,"g":1e-7,"h":-0}
                {"a":null} => {}
                """);
    }

    @Test
    void unlikeInClickHouseNoDigitOrOffsetIsLost() {
        String text =
                "{\"a\":18446744073709551616,\"b\":0.10000000000000000001,\"c\":1e30,\"d\":\"2020-01-01T01:02:03+02:00\"}";
        assertThat(stored(table("JSON"), text)).isEqualTo(text);
    }

    @Test
    void onlyOneWellFormedObjectIsTaken() {
        for (String text : List.of(
                "[1]",
                "1",
                "{}{}",
                "{",
                "{\"a\":1,}",
                "{\"a\":[1,]}",
                "{\"a\":01}",
                "{\"a\":1.}",
                "{\"a\":NaN}",
                "{\"a\":nul}",
                "{\"a\":[1}]}",
                "{a:1}",
                "{\"a\" 1}",
                "{\"a\":\"\t\"}",
                "{\"a\":1,\"a\":2}",
                "{\"a\":{\"b\":1},\"a.b\":2}")) {
            ShardgateException refusal = table("JSON").refusal(binary(text));
            assertThat(refusal.code()).as(text).isEqualTo(ErrorCode.INCORRECT_DATA);
            assertThat(refusal.details()).containsKeys("row", "column", "value");
        }
        assertThat(table("JSON").refusal(binary("{\"a\":\"\\ud83d\"}"))).hasMessageContaining("surrogate");
        assertThat(table("JSON")
                        .with("input_format_allow_invalid_utf8", "1")
                        .refusal("\007{\"é\":1}".getBytes(ISO_8859_1)))
                .hasMessageContaining("not UTF-8");
    }

    @Test
    void theFirstOfTwoValuesCanBeKept() {
        FormatFixture lenient = table("JSON").with("type_json_skip_duplicated_paths", "1");
        assertThat(stored(lenient, "{\"a.b\":1,\"a\":{\"b\":2}}")).isEqualTo("{\"a\":{\"b\":1}}");
        assertThat(lenient.refusal(binary("{\"a\":1,\"a\":[,]}"))).hasMessageContaining("expected a value");
    }

    @Test
    void theNestingLimitHoldsInEveryFormatAndCountsDots() {
        int limit = RequestLimits.DEFAULTS.nesting();
        for (Function<Integer, String> nested : List.<Function<Integer, String>>of(
                depth -> "{\"a\":".repeat(depth) + 1 + "}".repeat(depth),
                depth -> "{\"a\":" + "[".repeat(depth - 1) + "]".repeat(depth - 1) + "}",
                depth -> "{\"" + "a.".repeat(depth - 1) + "a\":1}")) {
            Map.of("TSV", "%s", "JSONAsObject", "%s", "JSONEachRow", "{\"j\":%s}", "Values", "('%s')")
                    .forEach((format, row) -> {
                        FormatFixture table = FormatFixture.of(format, "j JSON");
                        assertThat(table.rows(row.formatted(nested.apply(limit))))
                                .startsWith("('{\"a\":");
                        for (int depth : List.of(limit + 1, 50_000)) {
                            assertThat(table.refusal(row.formatted(nested.apply(depth)))
                                            .code())
                                    .isEqualTo(ErrorCode.TOO_DEEP_RECURSION);
                        }
                    });
        }
    }

    @Test
    void declaredPathsAreConvertedFilledInOrSkipped() {
        String type = "JSON(a UInt32, b.c String, d Nullable(UInt8), SKIP x, SKIP y.z)";
        assertStored(type, """
                {"x":{"a":1},"xa":1,"y":{"z":1,"zz":2}} => {"a":0,"b":{"c":""},"d":null,"xa":1,"y":{"zz":2}}
                {"a":"5","b.c":7,"d":true,"x.y":1} => {"a":5,"b":{"c":"7"},"d":1}
                {"a":null,"b":{"c":{"z":1, "a":null}}} => {"a":0,"b":{"c":"{\\"z\\":1,\\"a\\":null}"},"d":null}
                {"b":3,"r":[{"x":1}]} => {"a":0,"b":3,"b":{"c":""},"d":null,"r":[{"x":1}]}
                """);
        assertStored("JSON(e Array(String), f DateTime, m Map(String, UInt8), u UUID)", """
                {"e":[1,"a"],"f":"2020-01-01T00:00:00+01:00","m":{"z":1,"a.b":"2"}} => {"e":["1","a"],"f":"2019-12-31 23:00:00","m":{"z":1,"a.b":2},"u":"00000000-0000-0000-0000-000000000000"}
                """);
        assertThat(FormatFixture.of("JSONEachRow", "j JSON(a UInt8)").rows("{}"))
                .isEqualTo("('{\"a\":0}')");
        for (String text : List.of("{\"a\":-1}", "{\"a\":\"x\"}", "{\"a\":{\"z\":1}}", "{\"a\":[]}")) {
            assertThat(table(type).refusal(binary(text))).hasMessageContaining("path a");
        }
    }

    @Test
    void declarationsThatWouldHaveNoEffectAreRefused() {
        Map.of(
                        "JSON(SKIP REGEXP 'a')",
                        "SKIP REGEXP",
                        "JSON(a Tuple(UInt8))",
                        "cannot hold",
                        "JSON(a.b UInt8, SKIP a)",
                        "skipped too",
                        "JSON(a UInt8, a String)",
                        "two types")
                .forEach((type, message) ->
                        assertThatThrownBy(() -> SqlParser.type(type)).hasMessageContaining(message));
    }

    @Test
    void jsonFormatsTakeOnlyAnObjectOrNull() {
        FormatFixture table = FormatFixture.of("JSONEachRow", "j JSON", "n Nullable(JSON)", "a Array(JSON)");
        assertThat(table.rows("{\"j\":null,\"a\":[{\"b\":1},null]}")).isEqualTo("('{}',NULL,['{\"b\":1}','{}'])");
        for (String value : List.of("\"{}\"", "[]", "1")) {
            assertThat(table.refusal("{\"j\":" + value + "}").code()).isEqualTo(ErrorCode.INCORRECT_DATA);
        }
    }

    @Test
    void theOutputSettingsReachInsideAnObject() {
        Block block = table("JSON").block(binary("{\"a\":[1,2.5],\"b\":{\"c\":\"/\\\\/\"},\"d\":[{}]}"));
        Settings settings = FormatFixture.SETTINGS.with(Map.of(
                "output_format_json_quote_64bit_integers", "1", "output_format_json_escape_forward_slashes", "0"));
        assertThat(FormatFixture.write(OutputFormat.JSON_EACH_ROW, block, settings))
                .asString(UTF_8)
                .isEqualTo("{\"j\":{\"a\":[\"1\",2.5],\"b\":{\"c\":\"/\\\\/\"},\"d\":[{}]}}\n");
        assertThat(new String(FormatFixture.write("JSON", block), UTF_8)
                        .replace("\n\t\t\t", "\n")
                        .replace('\t', ' '))
                .contains("""
                "j": {
                 "a": [1,2.5],
                 "b": {
                  "c": "\\/\\\\\\/"
                 },
                 "d": [
                  {
                """);
    }

    @Test
    void binaryFormatsNameTheSettingForStrings() {
        Block block = table("JSON").block(binary("{}"));
        assertThatThrownBy(() -> FormatFixture.write(OutputFormat.ROW_BINARY, block, StatementSettings.DEFAULTS))
                .hasMessageContaining("output_format_binary_write_json_as_string=1");
        assertThatThrownBy(() -> FormatFixture.write(OutputFormat.NATIVE, block, StatementSettings.DEFAULTS))
                .hasMessageContaining("output_format_native_write_json_as_string=1");
        assertThat(table("Array(JSON)")
                        .with("input_format_binary_read_json_as_string", "0")
                        .refusal(new byte[1]))
                .hasMessageContaining("input_format_binary_read_json_as_string=1");
        assertThat(FormatFixture.of("Native", "j JSON").refusal("\1\1\1j\4JSON" + "\0".repeat(20)))
                .hasMessageContainingAll("column j", "version 0", "output_format_native_write_json_as_string=1");
    }

    private static void assertStored(String type, String cases) {
        cases.lines().map(line -> line.split(" => ")).forEach(pair -> {
            assertThat(stored(table(type), pair[0])).isEqualTo(pair[1]);
            assertThat(stored(table(type), pair[1])).as("read again").isEqualTo(pair[1]);
        });
    }

    private static FormatFixture table(String type) {
        return FormatFixture.of("RowBinary", "j " + type);
    }

    private static String stored(FormatFixture table, String text) {
        return ((BytesColumn) table.block(binary(text)).column(0)).getString(0);
    }

    private static byte[] binary(String text) {
        TextBuffer body = new TextBuffer();
        BinaryPrimitives.writeName(text, body);
        return Arrays.copyOf(body.bytes(), body.end());
    }
}
