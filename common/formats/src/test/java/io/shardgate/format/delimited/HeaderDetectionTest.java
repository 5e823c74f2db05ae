package io.shardgate.format.delimited;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.RowReader;
import io.shardgate.format.registry.InputFormat;
import org.junit.jupiter.api.Test;

/** Which line is a header, and which column each of its names fills. */
class HeaderDetectionTest {
    private final FormatFixture notes = FormatFixture.of("CSV", "id Int32", "name String", "note String");
    private final FormatFixture words = FormatFixture.of("CSV", "a String", "b String");

    @Test
    void aFirstLineOfExactNamesIsAHeader() {
        assertThat(words.rows("b, a\nx,y\n")).isEqualTo("('y','x')");
        assertThat(words.rows("\n;\nb;a\nx;y\n")).isEqualTo("('y','x')");
        assertThat(words.rows("b\nx\n")).isEqualTo("('','x')");
    }

    @Test
    void aTitleThatAlsoReadsAsARowIsRefused() {
        assertAmbiguous(notes, "1,ann,\n2,bob,\nid,name,note\n3,cy,x\n", "1,ann,");
        assertAmbiguous(notes, "1;ann;\nid;name;note\n3;cy;x\n", "1;ann;");
        assertAmbiguous(notes, "ann,1,\nname,id,note\ncy,3,x\n", "ann,1,");
        assertAmbiguous(
                FormatFixture.of(InputFormat.CSV_WITH_NAMES, notes.fields()), "1,ann,\nid,name,note\n", "1,ann,");
        assertThat(notes.with("input_format_csv_skip_first_lines", "1").rows("1,ann,\nid,name,note\n3,cy,x\n"))
                .isEqualTo("(3,'cy','x')");
    }

    @Test
    void aHeaderThatAlsoReadsAsARowIsRefused() {
        assertAmbiguous(words, "B,A\nx,y\n", "B,A");
        assertAmbiguous(words, "Report\nb,a\nx,y\n", "b,a");
        assertAmbiguous(words, "a,b\nString,String\n", "String,String");
        assertAmbiguous(FormatFixture.of("TSV", "word String"), "Word\nother\n", "Word");

        assertThat(words.with("input_format_csv_detect_header", "0").rows("B,A\nx,y\n"))
                .isEqualTo("('B','A'),('x','y')");
        assertThat(FormatFixture.of(InputFormat.CSV_WITH_NAMES, words.fields()).rows("Report\nB,A\nx,y\n"))
                .isEqualTo("('y','x')");
    }

    @Test
    void linesThatArePassedOverAreCounted() {
        RowReader reader = notes.with("input_format_csv_skip_first_lines", "1")
                .open("# made today\nReport,,\n,,\nid,name,note\n1,a,b\n,,\n\n");
        assertThat(notes.rows(reader)).isEqualTo("(1,'a','b')");
        assertThat(reader.skippedRows()).isEqualTo(4);
    }

    @Test
    void aNameMayDifferInSpacesAndPunctuation() {
        FormatFixture users = FormatFixture.of("CSV", "user_id Int32", "e_mail String");
        FormatFixture json = FormatFixture.of(InputFormat.JSON_EACH_ROW, users.fields());
        assertThat(users.rows("E-Mail,User ID\nx,1\n")).isEqualTo("(1,'x')");
        assertThat(json.rows("{\"email\":\"x\",\"userId\":1}{\"User ID\":2}")).isEqualTo("(1,'x'),(2,'')");

        assertThat(users.refusal("'user_id','e_mail'\n1,'x'\n")).hasMessageContaining("Row 1, column user_id");

        FormatFixture sent = FormatFixture.of("CSV", "User-ID Int64", "email String");
        byte[] columns = FormatFixture.write("Native", sent.block(sent.open("1,x")));
        assertThat(FormatFixture.of(InputFormat.NATIVE, users.fields()).rows(columns))
                .isEqualTo("(1,'x')");
    }

    @Test
    void aSimilarNameGetsOnlyTheOneColumnThatIsLeft() {
        FormatFixture ids = FormatFixture.of("CSVWithNames", "user_id Int32", "userid Int32");
        FormatFixture json = FormatFixture.of(InputFormat.JSON_EACH_ROW, ids.fields());
        assertThat(ids.rows("User ID,user_id\n1,2\n")).isEqualTo("(2,1)");
        assertThat(json.rows("{\"User ID\":1,\"user_id\":2}")).isEqualTo("(2,1)");
        assertThat(ids.refusal("User ID\n1\n")).hasMessageContaining("user_id or userid");
        assertThat(json.refusal("{\"User ID\":1}")).hasMessageContaining("user_id or userid");
        assertThat(ids.refusal("User ID,user-id,userid\n1,2,3\n")).hasMessageContaining("another field fits");
        assertThat(json.refusal("{\"User ID\":1,\"user-id\":2,\"userid\":3}"))
                .hasMessageContaining("another field fits");

        RowReader reader = json.open("{\"_userid\":\"no number\",\"userid\":1,\"user_id\":2}");
        assertThat(json.rows(reader)).isEqualTo("(2,1)");
        assertThat(reader.skippedFields()).containsExactly("_userid");
    }

    private static void assertAmbiguous(FormatFixture reading, String body, String line) {
        ShardgateException refusal =
                reading.with("input_format_allow_errors_num", "10").refusal(body);
        assertThat(refusal.code()).isEqualTo(ErrorCode.INCORRECT_DATA);
        assertThat(refusal)
                .hasMessageContainingAll("'" + line + "'", "_detect_header=0", "WithNames", "_skip_first_lines");
    }
}
