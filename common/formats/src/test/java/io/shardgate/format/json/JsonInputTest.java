package io.shardgate.format.json;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.InputBlock;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.RowReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class JsonInputTest {
    private final FormatFixture json = FormatFixture.of("JSONEachRow", "k Int32", "v String");

    @Test
    void aNestedStructureIsAnObjectOfArrays() {
        FormatFixture table = FormatFixture.of("JSONEachRow", "n.a Array(UInt8)", "n.b Array(String)")
                .with("input_format_import_nested_json", "1");
        assertThat(table.rows("{\"n\":{\"b\":[\"x\"],\"a\":[1]}}")).isEqualTo("([1],['x'])");
        assertThat(table.refusal("{\"n\":{\"a\":[1],\"b\":[]}}").code())
                .isEqualTo(ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH);
        assertThat(table.refusal("{\"n\":[{\"a\":1,\"b\":\"x\"}]}")).hasMessageContaining("not an array of objects");
    }

    @Test
    void rowsMayBeLaidOutInAnyWay() {
        for (String body : List.of(
                "{'k':1,'v':'a'}\n{'k':2,'v':'b'}\n",
                "\uFEFF\r\n{'k':1,'v':'a'},{'v':'b','k':'2'};",
                "[\n {\n  'k' : 1,\n  'v' : 'a'\n },\n {'\\u006b':2,'v':'b'}\n]",
                "{'K':1,' v ':'a'}{'k':2,'V':'b'}")) {
            assertThat(json.rows(quoted(body))).isEqualTo("(1,'a'),(2,'b')");
        }
    }

    @Test
    void aLayoutThatHasHeldForManyRowsMayChangeAtAnyRow() {
        List<String> names = List.of("a", "ab", "a_name_of_nineteen_", "a_name_of_nineteen__", "x".repeat(40));
        FormatFixture table = FormatFixture.of(
                "JSONEachRow", names.stream().map(name -> name + " UInt64").toArray(String[]::new));
        Random random = new Random(1);
        List<Integer> order = new ArrayList<>(List.of(0, 1, 2, 3, 4));
        int given = order.size();
        String space = "";
        StringBuilder body = new StringBuilder();
        StringJoiner expected = new StringJoiner(",");
        for (int row = 0; row < 3000; row++) {
            if (random.nextInt(4) == 0) {
                Collections.shuffle(order, random);
                given = 1 + random.nextInt(order.size());
                space = " ".repeat(random.nextInt(3));
            }
            long[] values = new long[names.size()];
            StringJoiner object = new StringJoiner("," + space, "{" + space, "}\n");
            for (int column : order.subList(0, given)) {
                values[column] = random.nextLong() >>> random.nextInt(1, 64);
                object.add('"' + names.get(column) + "\":" + space + values[column]);
            }
            body.append(object);
            expected.add(LongStream.of(values).mapToObj(Long::toString).collect(joining(",", "(", ")")));
        }

        assertThat(table.rows(body.toString())).isEqualTo(expected.toString());
    }

    @Test
    void missingAndNullFieldsAreMarkedAsOmitted() {
        InputBlock block = json.open(quoted("{'k':1} {'k':null,'v':''} {}")).read(10, 1000);
        assertThat(block.omitted()).map(BitSet::toString).containsExactly("{1, 2}", "{0, 2}");
        assertThat(json.with("input_format_null_as_default", "0").refusal(quoted("{'k':null}")))
                .hasMessageContaining("Nullable");
    }

    @Test
    void aStringTakesAnyValueAsWritten() {
        assertThat(json.rows(quoted("{'v':-1.50}{'v':true}{'v':{'a': [1,'}']}}{'v':'\\ud83d\\ude42\\u00e9\\/\\n'}")))
                .isEqualTo("(0,'-1.50'),(0,'true'),(0,'{\"a\": [1,\"}\"]}'),(0,'🙂é/\\n')");
    }

    @Test
    void anErrorNamesItsRowColumnAndValue() {
        ShardgateException error = json.refusal(quoted("{'k':1}\n\n{'k':3000000000}"));
        assertThat(error.details()).isEqualTo(Map.of("row", 2L, "column", "k", "value", "3000000000"));
        assertThat(error)
                .hasMessage(
                        "Row 2, column k: Cannot read '3000000000' as Int32: it is outside the type's range, -2147483648 to 2147483647");
    }

    @Test
    void malformedRowsAreRefused() {
        for (String body : List.of(
                "hello",
                "{'k':1,}",
                "{'k':1 'v':2}",
                "{'k':1,'k':2}",
                "{'v':abc}",
                "{'x':1}",
                "{'v':'\\ud83d'}",
                "{'v':'\\q'}",
                "{'k':[1]}",
                "{'k':1,'x':[1}}",
                "[[{'k':1}]]",
                "{'k':1}]")) {
            assertThat(json.refusal(quoted(body)).details()).as(body).containsKey("row");
        }
    }

    @Test
    void aBodyThatEndsEarlyIsNeverSkipped() {
        for (String body : List.of("{'k':1", "{'v':'a", "[{'k':1}")) {
            assertThat(json.with("input_format_allow_errors_num", "9")
                            .refusal(quoted(body))
                            .code())
                    .isEqualTo(ErrorCode.CANNOT_READ_ALL_DATA);
        }
    }

    @Test
    void unknownFieldsAreNamed() {
        RowReader reader = json.open(quoted("{'x':{'k':[5]},'k':1,'y':null}"));
        assertThat(json.rows(reader)).isEqualTo("(1,'')");
        assertThat(reader.skippedFields()).containsExactly("x", "y");
        assertThat(json.with("input_format_skip_unknown_fields", "0").refusal(quoted("{'k':1,'x':2}")))
                .hasMessageContaining("'x' names no column");
    }

    @Test
    void anExactNameBeatsOneInAnotherCase() {
        assertThat(json.rows(quoted("{'K':7,'k':1}{'k':2,'K':7}"))).isEqualTo("(1,''),(2,'')");
        assertThat(FormatFixture.of("NDJSON", "ab Int8", "AB Int8").refusal(quoted("{'Ab':1}")))
                .hasMessageContaining("several columns");
    }

    @Test
    void skippingABadRowCostsNoOther() {
        FormatFixture lenient = json.with("input_format_allow_errors_num", "3");
        RowReader reader = lenient.open(
                quoted("{'k':1}\n{'v':'x',\n'k':'?','n':\n{'k':9}}{'k':2}\n{'v':'cut\n{'k':3}\noops\n{'k':4}"));
        assertThat(lenient.rows(reader)).isEqualTo("(1,''),(2,''),(3,''),(4,'')");
        assertThat(reader.skippedRows()).isEqualTo(3);
        assertThat(lenient.refusal("a\nb\nc\nd\n").details()).containsEntry("row", 4L);
    }

    @Test
    void nestedObjectsFillDottedColumnsOnRequest() {
        FormatFixture nested =
                FormatFixture.of("JSONEachRow", "a.b Int8", "a.c.d Int8").with("input_format_import_nested_json", "1");
        assertThat(nested.rows(quoted("{'a':{'b':1,'c':{'d':2}}}{'a.b':3}"))).isEqualTo("(1,2),(3,0)");
    }

    @Test
    void compactRowsNeedEveryValue() {
        FormatFixture compact = FormatFixture.of("JSONCompactEachRow", "k Int32", "v Array(Int8)");
        assertThat(compact.rows("[1, [2,null]]\n[null, null]")).isEqualTo("(1,[2,0]),(0,[])");
        assertThat(compact.refusal("[1]")).hasMessage("Row 1: Expected 2 values, but '[1]' has 1");
        assertThat(compact.refusal("[1,5]").code()).isEqualTo(ErrorCode.CANNOT_READ_ARRAY_FROM_TEXT);
    }

    private static String quoted(String json) {
        return json.replace('\'', '"');
    }

    @Test
    void aBadEscapeIsKeptAsWrittenIfTheSettingAllows() {
        FormatFixture strict = FormatFixture.of("JSONEachRow", "s String");
        String body = "{\"s\":\"cut \\ud83e\"}{\"s\":\"\\udd14\\ud83e\\udd14\\u12\\q\\n\"}";
        assertThat(strict.refusal(body)).hasMessageContaining("input_format_json_throw_on_bad_escape_sequence=0");
        assertThat(strict.with("input_format_json_throw_on_bad_escape_sequence", "0")
                        .rows(body))
                .isEqualTo("('cut \\\\ud83e'),('\\\\udd14🤔\\\\u12\\\\q\\n')");
    }

    @Test
    void anEmptyStringIsOmittedIfTheSettingAsks() {
        FormatFixture reading = FormatFixture.of("JSONCompactEachRow", "s String", "ip Nullable(IPv6)", "a Array(Date)")
                .with("input_format_json_empty_as_default", "1");
        String body = "[\"\",\"\",\"\"]\n[\"x\",\"::1\",[\"\"]]";
        assertThat(reading.rows(body)).isEqualTo("('',NULL,[]),('x','::1',['1970-01-01'])");
        assertThat(reading.open(body).read(10, 1 << 20).omitted())
                .allSatisfy(rows -> assertThat(rows).hasToString("{0}"));
    }

    @Test
    void onlyABareIntegerMayHaveAnExponent() {
        FormatFixture numbers = FormatFixture.of("JSONEachRow", "n Nullable(Int64)", "a Array(UInt8)");
        assertThat(numbers.rows("{\"n\":1e3,\"a\":[1.0,\"2.0\"]}")).isEqualTo("(1000,[1,2])");
        assertThat(numbers.refusal("{\"n\":\"1.2E+15\"}")).hasMessageContaining("spreadsheet");
    }
}
