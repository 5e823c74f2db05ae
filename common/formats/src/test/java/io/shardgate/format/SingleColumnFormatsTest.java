package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.registry.RecordReader;
import java.util.List;
import org.junit.jupiter.api.Test;

class SingleColumnFormatsTest {
    @Test
    void jsonAsStringKeepsEachObjectAsItIsWritten() {
        FormatFixture table = FormatFixture.of("JSONAsString", "raw LowCardinality(Nullable(String))");
        for (String body : List.of("{\"b\": \"}\", \"a\":null} {},\n", "[{\"b\": \"}\", \"a\":null}, {}];")) {
            assertThat(table.rows(body)).isEqualTo("('{\"b\": \"}\", \"a\":null}'),('{}')");
        }
        assertThat(table.refusal("{} 1 ").code()).isEqualTo(ErrorCode.INCORRECT_DATA);
        assertThat(table.refusal("{\"a\":").code()).isEqualTo(ErrorCode.CANNOT_READ_ALL_DATA);
        assertThat(table.with("input_format_allow_errors_num", "1").rows("{a b}\n{}"))
                .isEqualTo("('{}')");
    }

    @Test
    void jsonAsObjectFillsAJsonColumn() {
        assertThat(FormatFixture.of("JSONAsObject", "j JSON").rows("[{\"b\": 1, \"a.c\":2}, {}]"))
                .isEqualTo("('{\"a\":{\"c\":2},\"b\":1}'),('{}')");
    }

    @Test
    void lineAsStringSplitsAtLineFeedsAndChangesNothing() {
        FormatFixture table = FormatFixture.of("LineAsString", "line String");
        String body = "a\r\n\n\\N\t\"\n" + "x".repeat(100_000);

        assertThat(table.rows(body)).startsWith("('a\\r'),(''),('\\\\N\\t\"'),('xx");
        assertThat(FormatFixture.write("LineAsString", table.block(body.getBytes(UTF_8))))
                .asString()
                .isEqualTo(body + "\n");
    }

    @Test
    void otherColumnsAreRefusedBeforeAnyRecordIsRead() {
        for (FormatFixture table : List.of(
                FormatFixture.of("JSONAsString", "a String", "b String"),
                FormatFixture.of("JSONAsObject", "a String"),
                FormatFixture.of("LineAsString", "a UInt8"))) {
            assertThatThrownBy(() ->
                            new RecordReader(table.format(), table.fields(), table.settings(), table.context(), 1000))
                    .hasMessageStartingWith("The format " + table.format().formatName() + " fills");
        }
    }
}
