package io.shardgate.format.delimited;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.format.FormatFixture;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;

class DelimitedInputTest {
    private static final String CLEAN = "(1,'é'),(2,'b')";

    private final FormatFixture csv = FormatFixture.of("CSV", "id Int32", "name String");
    private final FormatFixture csvWithNames = FormatFixture.of("CSVWithNames", "id Int32", "name String");
    private final FormatFixture tsv = FormatFixture.of("TSV", "id Int32", "name String");

    @Test
    void ordinaryFilesGiveTheSameRowsAsCleanOnes() {
        for (String body : List.of(
                "\uFEFFid,name\r\n1,é\r\n\r\n2,b",
                " NAME , Id \né,1\n  \n,\nb,2\n",
                "id;name\r1;é\r2;\"b\"\r",
                "\"id\"\t\"name\"\n1\té\n2\tb\n",
                "Name\n\nid,name\n1,é\n2,b\n",
                "Sales, by region;;\n;;\nid;extra;name\n1;x;é\n2;y;b\n",
                "sep=;\nid;name;\n1;é;\n2;b;\n")) {
            for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
                assertThat(csv.declaring(charset).rows(body.getBytes(charset)))
                        .as(body)
                        .isEqualTo(CLEAN);
                assertThat(csvWithNames.declaring(charset).rows(body.getBytes(charset)))
                        .as(body)
                        .isEqualTo(CLEAN);
            }
        }
        assertThat(tsv.rows("Report\r\nname\tID\r\nString\tInt32\r\né\t1\r\n\t\r\n\r\nb\t2\r\n"))
                .isEqualTo(CLEAN);
    }

    @Test
    void anotherEncodingMustBeDeclared() {
        byte[] latin = "1,é\n2,b\n".getBytes(ISO_8859_1);
        assertThat(csv.declaring(ISO_8859_1).rows(latin)).isEqualTo(CLEAN);
        assertThat(csv.refusal(latin)).hasMessageContainingAll("Row 1, column name", "\\xE9", "charset=");
        assertThat(csv.declaring(US_ASCII).refusal(latin)).hasMessageContaining("not valid US-ASCII");
    }

    @Test
    void wideTextNeedsAMarkOrADeclaration() {
        FormatFixture words = FormatFixture.of("TSV", "word String");
        for (String name : List.of("UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")) {
            Charset charset = Charset.forName(name);
            String text = "a" + "🤔".repeat(10_000);
            assertThat(words.declaring(ISO_8859_1).rows(("\uFEFF" + text).getBytes(charset)))
                    .isEqualTo("('" + text + "')");
            assertThat(words.declaring(charset).rows(text.getBytes(charset))).isEqualTo("('" + text + "')");
            assertThat(words.refusal("a".getBytes(charset))).hasMessageContainingAll("NUL", "charset=UTF-16LE");
            assertThat(words.declaring(ISO_8859_1).refusal("ab".getBytes(charset)))
                    .hasMessageContaining("NUL");
        }
        assertThat(words.rows("\uFEFFa\0")).isEqualTo("('a\\0')");
        assertThat(words.declaring(UTF_16BE).refusal(new byte[] {0, 'a', (byte) 0xD8, 0}))
                .hasMessageContaining("not valid UTF-16BE");
    }

    @Test
    void whatIsAmbiguousIsRefusedWithARemedy() {
        FormatFixture prices = FormatFixture.of("CSV", "day Date", "price Float64");
        assertThat(prices.refusal("day;price\n2025-03-04;1,5")).hasMessageContaining("decimals with a point");
        assertThat(prices.refusal("2025-03-04,1,5")).hasMessageContaining("in quotes");
        assertThat(prices.refusal("03/04/2025,1")).hasMessageContaining("best_effort_us");
        assertThat(prices.with("date_time_input_format", "best_effort_us").rows("03/04/2025,1"))
                .isEqualTo("('2025-03-04',1)");
    }

    @Test
    void dataIsNotMistakenForATitleOrAHeader() {
        FormatFixture words = FormatFixture.of("CSV", "a String", "b String");
        assertThat(words.rows("x,y\na,b\n")).isEqualTo("('x','y'),('a','b')");
        assertThat(words.rows("a,y\n")).isEqualTo("('a','y')");
        assertThat(csvWithNames.refusal("1,x\n2,name\n")).hasMessageContaining("None of the fields names a column");
        assertThat(csvWithNames.refusal("id,name,id\n")).hasMessageContaining("given twice");
    }

    @Test
    void quotesProtectWhatTheyHold() {
        FormatFixture nullable = FormatFixture.of("CSV", "k Int8", "v Nullable(String)");
        assertThat(nullable.rows(" 1 , a b \n\"2\", \" \"\"x\"\",\n\" \n3,\n4,\"\"\n5,\\N\n6,\"\\N\""))
                .isEqualTo("(1,'a b'),(2,' \"x\",\\n'),(3,NULL),(4,''),(5,NULL),(6,'\\\\N')");
        assertThat(nullable.refusal("1,\"a\n2,b\n")).hasMessageContaining("no closing quote");
        assertThat(nullable.refusal("1,\"a\"b\n")).hasMessageContaining("after its closing quote");
    }

    @Test
    void tabSeparatedHasEscapesAndEmptyStrings() {
        assertThat(tsv.rows("1\ta\\tb\\x41\\\n\\q\n2\t\n3\t \"c\" "))
                .isEqualTo("(1,'a\\tbA\\n\\\\q'),(2,''),(3,' \"c\" ')");
        assertThat(FormatFixture.of("TSV", "v String").rows("a\n\nb\n")).isEqualTo("('a'),(''),('b')");
    }

    @Test
    void settingsChangeTheDialect() {
        assertThat(csv.with("format_csv_delimiter", "|")
                        .with("input_format_csv_skip_first_lines", "1")
                        .rows("9|z\n1|a,b"))
                .isEqualTo("(1,'a,b')");
        assertThat(csv.with("input_format_csv_allow_variable_number_of_columns", "1")
                        .rows("1\n2,b,c"))
                .isEqualTo("(1,''),(2,'b')");
        assertThat(csv.with("format_csv_allow_single_quotes", "1").rows("1,'a,b'"))
                .isEqualTo("(1,'a,b')");
        assertThat(csvWithNames.with("input_format_with_names_use_header", "0").rows("x,y\n1,a"))
                .isEqualTo("(1,'a')");
        assertThat(csv.with("input_format_csv_detect_header", "0")
                        .refusal("id,name\n")
                        .details())
                .containsEntry("value", "id");
    }

    @Test
    void theShareOfBadRowsIsJudgedAsTheyCome() {
        FormatFixture lenient = tsv.with("input_format_allow_errors_ratio", "0.5");
        assertThat(lenient.rows("1\té\nx\ty\n2\tb\n")).isEqualTo(CLEAN);
        assertThat(lenient.refusal("x\ty\n1\té\n2\tb\n").details()).containsEntry("row", 1L);
    }

    @Test
    void aLoneCarriageReturnEndsTabSeparatedLinesOnlyIfNothingElseDoes() {
        assertThat(FormatFixture.of("TSVWithNames", "id Int32", "name String").rows("id\tname\r1\té\r2\tb\r"))
                .isEqualTo(CLEAN);
        assertThat(tsv.rows("1\ta\rb\n")).isEqualTo("(1,'a\\rb')");
    }

    @Test
    void aSpreadsheetsFileIsNotReadAsTabSeparated() {
        FormatFixture words = FormatFixture.of("TSV", "a String", "b String");

        assertThat(words.refusal("\"a\"\t\"b\"\n\"x\"\t\"y\"\n")).hasMessageContaining("Send the file as CSV");
        assertThat(words.refusal("a;b\nx;y\n")).hasMessageContaining("Send the file as CSV");
        assertThat(words.rows("a,b\tc\n")).isEqualTo("('a,b','c')");
    }
}
