package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class BadRowListenerTest {
    private final List<String> heard = new ArrayList<>();

    static Stream<Arguments> bodies() {
        return Stream.of(
                arguments("CSV", "1,a\nx,\"b\nc\"\n3,d", "", "2 n x,\"b\nc\"\n"),
                arguments("CSV", "1,a\r\n2,\"b\"c\r\n3,d", "", "2  2,\"b\"c\r\n"),
                arguments("CSV", "s;n\nString;UInt8\na;1\nb;x\nd;3", "s;n\nString;UInt8\n", "2 n b;x\n"),
                arguments("CSVWithNames", "\uFEFFReport\n\ns,n\na,1\nd,3\nb,x", "s,n\n", "3 n b,x"),
                arguments(
                        "TSVWithNamesAndTypes",
                        "n\ts\nUInt8\tString\n2\n1\ta\n3\td",
                        "n\ts\nUInt8\tString\n",
                        "1  2\n"),
                arguments(
                        "JSONEachRow",
                        "[{\"n\":1,\"s\":\"a\"},{\"n\":\n\"x\"},{\"n\":3,\"s\":\"d\"}]",
                        "",
                        "2 n {\"n\":\n\"x\"}"),
                arguments("JSONEachRow", "{\"n\":1,\"s\":\"a\"}\n{\"n\":3,\"s\":\"d\"}\noops", "", "3  oops"),
                arguments(
                        "JSONCompactEachRowWithNames",
                        "[\"s\",\"n\"]\n[\"a\",1]\n[\"b\",\"x\"]\n[\"d\",3]",
                        "[\"s\",\"n\"]",
                        "2 n [\"b\",\"x\"]"),
                arguments("Values", "(1,'a'),('x', 'b'),(3,'d')", "", "2 n ('x', 'b')"));
    }

    @ParameterizedTest
    @MethodSource("bodies")
    void aBadRowIsReportedAsItWasSent(String format, String body, String header, String expected) {
        FormatFixture table = tolerant(format);
        RowReader reader = listenedTo(table.open(body));

        assertThat(table.rows(reader)).isEqualTo("(1,'a'),(3,'d')");
        assertThat(heard).containsExactly(expected);
        assertThat(new String(reader.headerText(), UTF_8)).isEqualTo(header);
    }

    @Test
    void aBrokenLineThatOutlastsTheBufferIsReportedWhole() {
        String line = "oops" + "x".repeat(200_000) + "\r\n";
        FormatFixture table = tolerant("JSONEachRow");

        assertThat(table.rows(listenedTo(table.open(line + "{\"n\":1}")))).isEqualTo("(1,'')");
        assertThat(heard).containsExactly("1  " + line);
    }

    private static FormatFixture tolerant(String format) {
        return FormatFixture.of(format, "n UInt8", "s String").with("input_format_allow_errors_num", "5");
    }

    private RowReader listenedTo(RowReader reader) {
        reader.onBadRow((row, column, reason, text) -> heard.add(row + " " + column + " " + new String(text, UTF_8)));
        return reader;
    }
}
