package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.format.registry.OutputFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The expected output is ClickHouse 26.7's. */
class TupleFormatsTest {
    private static final String[] COLUMNS = {"k UInt8", "t Tuple(a UInt8, b Nullable(String))", "z UInt8"};

    private final Block block = FormatFixture.of(
                    "Values",
                    "t Tuple(a UInt8, `b c` Nullable(String), r Array(Tuple(x Int128)), t Tuple(Date, UInt8))")
            .block("((1,NULL,[(-5,)], ( '1970-01-02', 2 )))".getBytes(UTF_8));

    @Test
    void textFormatsWriteLiteralsFieldsOrObjects() {
        assertThat(text("TSV")).isEqualTo("(1,NULL,[(-5)],('1970-01-02',2))\n");
        assertThat(text("CSVWithNamesAndTypes")).isEqualTo("""
                "t.a","t.b c","t.r","t.t.1","t.t.2"
                "UInt8","Nullable(String)","Array(Tuple(x Int128))","Date","UInt8"
                1,\\N,"[(-5)]","1970-01-02",2
                """);
        assertThat(text("CSVWithNames", "output_format_csv_header_serialize_tuple_into_separate_columns", "0"))
                .startsWith("\"t\"\n1,\\N,");
        assertThat(text("CSVWithNames", "output_format_csv_serialize_tuple_into_separate_columns", "0"))
                .isEqualTo("\"t\"\n\"(1,NULL,[(-5)],('1970-01-02',2))\"\n");
        assertThat(text("JSONEachRow"))
                .isEqualTo("{\"t\":{\"a\":1,\"b c\":null,\"r\":[{\"x\":-5}],\"t\":[\"1970-01-02\",2]}}\n");
        assertThat(text("JSONEachRow", "output_format_json_named_tuples_as_objects", "0"))
                .isEqualTo("{\"t\":[1,null,[[-5]],[\"1970-01-02\",2]]}\n");
        assertThat(text("JSONEachRow", "output_format_json_skip_null_value_in_named_tuples", "1"))
                .startsWith("{\"t\":{\"a\":1,\"r\":");
        assertThat(text("JSONEachRow", "output_format_json_quote_64bit_integers", "1"))
                .contains("{\"x\":\"-5\"}");
        assertThat(text("JSON"))
                .contains("\t\t\t\t\"r\": [\n\t\t\t\t\t{\n\t\t\t\t\t\t\"x\": -5\n\t\t\t\t\t}\n\t\t\t\t],\n");
        assertThat(text("JSON", "output_format_json_pretty_print", "0")).contains("\"r\":[{\"x\":-5}]");
    }

    @Test
    void nativePutsTheVersionsOfAllElementsFirst() {
        String type = "Tuple(LowCardinality(String), JSON, Array(LowCardinality(String)))";
        String one = "\1\0\0\0\0\0\0\0";
        String dictionary = "\0\6\0\0\0\0\0\0" + "\2\0\0\0\0\0\0\0" + "\0\1%s" + one + "\1";
        byte[] bytes = ("\1\1\1eB" + type + one.repeat(3) + dictionary.formatted("a") + "\7{\"a\":1}" + one
                        + dictionary.formatted("b"))
                .getBytes(UTF_8);
        FormatFixture table = FormatFixture.of("Native", "e " + type);

        assertThat(table.rows(bytes)).isEqualTo("(('a','{\"a\":1}',['b']))");
        assertThat(FormatFixture.write("Native", table.block(bytes))).isEqualTo(bytes);
    }

    @Test
    void csvSpreadsATupleUnderEitherKindOfHeader() {
        for (String body : List.of(
                "1,2,x,3",
                "k,t,z\n1,2,x,3",
                "k,t.a,t.b,z\n1,2,x,3",
                "z;t.b;k;t.a\n3;x;1;2",
                "k,t.a,t.b,z\nUInt8,UInt8,Nullable(String),UInt8\n1,2,x,3")) {
            assertThat(FormatFixture.of("CSV", COLUMNS).rows(body)).as(body).isEqualTo("(1,(2,'x'),3)");
        }
        FormatFixture table = FormatFixture.of("CSV", COLUMNS);
        assertThat(table.rows("k,t.b\n1,x")).isEqualTo("(1,(0,'x'),0)");
        assertThat(table.refusal("t,t.a\n1,x,2")).hasMessageContaining("both the tuple t and its element t.a");
        assertThat(table.refusal("1,\"(2,'x')\",3")).hasMessageContaining("Each element of a tuple takes a field");
        assertThat(table.with("input_format_csv_deserialize_separate_columns_into_tuple", "0")
                        .rows("1,\"(2,'x')\",3"))
                .isEqualTo("(1,(2,'x'),3)");
    }

    @Test
    void csvOmitsATupleOnlyIfItGivesNoElement() {
        InputBlock read = FormatFixture.of("CSV", COLUMNS)
                .open("1,,3\n1,\\N,3\n1,,,3\n1,,x,3\n1,2,\\N,3")
                .read(10, 1000);

        assertThat(FormatFixture.write("Values", read.block()))
                .asString()
                .isEqualTo("(1,(0,NULL),3),".repeat(3) + "(1,(0,'x'),3),(1,(2,NULL),3)");
        assertThat(read.omitted().get(1).stream()).containsExactly(0, 1, 2);
    }

    @Test
    void jsonTakesObjectsAndArraysAndNamesTheKeysThatItSkips() {
        FormatFixture table = FormatFixture.of("JSONEachRow", COLUMNS[1]);
        RowReader reader = table.open(
                "{\"t\":{\"b\":\"x\",\"c\":[{}],\"\\u0061\":1}} {\"t\":[2,null]} {\"t\":{\"a\":null,\"c\":1}}");

        assertThat(table.rows(reader)).isEqualTo("((1,'x')),((2,NULL)),((0,NULL))");
        assertThat(reader.skippedFields()).containsExactly("t.c");
        for (String value :
                List.of("[1]", "[1,\"a\",2]", "[]", "1", "\"(1,'a')\"", "{\"a\":1,\"a\":2}", "{\"a\":256}")) {
            assertThat(table.refusal("{\"t\":" + value + "}").details())
                    .as(value)
                    .containsEntry("column", "t");
        }
        for (String setting : List.of(
                "input_format_json_ignore_unknown_keys_in_named_tuple",
                "input_format_json_defaults_for_missing_elements_in_named_tuple")) {
            assertThat(table.with(setting, "0").refusal("{\"t\":{\"c\":1}}")).hasMessageContaining(setting);
        }
        assertThat(table.with("input_format_json_named_tuples_as_objects", "0").refusal("{\"t\":{}}"))
                .hasMessageContaining("Expected an array");
    }

    @Test
    void aSkippedRowLeavesNoHalfOfATuple() {
        Map.of(
                        "CSV",
                        "1,x\n2,3",
                        "TSV",
                        "(1,'x')\n(2,3)",
                        "JSONEachRow",
                        "{\"t\":{\"a\":1,\"b\":\"x\"}}\n{\"t\":{\"b\":3,\"a\":2}}")
                .forEach((format, body) -> assertThat(FormatFixture.of(format, "t Tuple(a UInt8, b UInt8)")
                                .with("input_format_allow_errors_num", "1")
                                .rows(body))
                        .isEqualTo("((2,3))"));
    }

    @Test
    void valuesEvaluatesWhatIsNoLiteral() {
        assertThat(FormatFixture.of("Values", "t Tuple(UInt8, String)", "n UInt8")
                        .rows("((1 + 1, 'a'), (5)), (tuple(3, 4), 6), ((NULL, ')'), 7)"))
                .isEqualTo("((2,'a'),5),((3,'4'),6),((0,')'),7)");
        assertThat(FormatFixture.of("Values", "t Tuple(UInt8, String)").refusal("((1))"))
                .hasMessageContaining("of size 2");
    }

    private String text(String format) {
        return new String(FormatFixture.write(format, block), UTF_8);
    }

    private String text(String format, String setting, String value) {
        return new String(
                FormatFixture.write(
                        OutputFormat.named(format), block, FormatFixture.SETTINGS.with(Map.of(setting, value))),
                UTF_8);
    }
}
