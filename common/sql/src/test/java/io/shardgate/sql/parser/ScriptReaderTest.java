package io.shardgate.sql.parser;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptReaderTest {
    private static ScriptReader script(String text) {
        return new ScriptReader(
                new ByteArrayInputStream(text.getBytes(UTF_8)),
                Map.of("t", "events", "s", "a\\tb"),
                RequestLimits.DEFAULTS.statementBytes());
    }

    private static String data(ScriptReader script) throws IOException {
        return new String(script.data().readAllBytes(), UTF_8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n", ";;", "-- nothing", "/* a /* b; */ c */ # d", "\uFEFF"})
    void emptyScriptHasNoStatement(String text) {
        assertThat(script(text).next()).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t \n FORMAT RowBinary ",
                "insert into values format RowBinary\r",
                "INSERT INTO TABLE format FORMAT RowBinary",
                "INSERT INTO format.values (values, `format`, select) FORMAT RowBinary",
                "INSERT INTO \"a\"\"b\".`values` FORMAT RowBinary",
                "INSERT INTO {t:Identifier} FORMAT RowBinary",
                "INSERT INTO t SETTINGS format = values, b = 'VALUES;', c = -1.5, d = {s:String} FORMAT RowBinary",
                "-- VALUES\nINSERT /* FORMAT CSV */ INTO t FORMAT RowBinary"
            })
    void dataBeginsAfterOneLineEnd(String head) throws IOException {
        ScriptReader script = script(head + "\n\n ;'--");
        assertThat(((Statement.InsertData) script.next()).format()).isEqualTo("RowBinary");
        assertThat(data(script)).isEqualTo("\n ;'--");
        assertThat(script.hasNext()).isFalse();
    }

    @Test
    void valuesEndAtTheFirstSemicolonThatIsCode() throws IOException {
        ScriptReader script =
                script("INSERT INTO t VALUES('a;\\';'),/*;*/(2);INSERT INTO t FORMAT Values (3); USE d; -- end");
        script.next();
        assertThat(data(script)).isEqualTo("('a;\\';'),     (2)");
        assertThat(script.next()).isInstanceOf(Statement.InsertData.class);
        assertThat(script.next()).isEqualTo(new Statement.Use("d"));
        assertThat(script.hasNext()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT values FROM format", "(SELECT 1)", "WITH 1 AS values SELECT values"})
    void insertOfAQueryHasNoData(String query) {
        ScriptReader script = script("INSERT INTO t " + query + " FORMAT CSV; USE d");
        assertThat(script.next()).isInstanceOf(Statement.InsertSelect.class);
        assertThat(script.next()).isEqualTo(new Statement.Use("d"));
    }

    @Test
    void dataDoesNotCountAsSql() throws IOException {
        String rows = "(1),".repeat(200_000);
        ScriptReader script = script("INSERT INTO t VALUES" + rows);
        script.next();
        assertThat(data(script)).isEqualTo(rows);
        assertThatThrownBy(() -> script("SELECT " + rows).next()).hasMessageContaining("Max query size exceeded");
    }

    @Test
    void parametersAreValuesAndNames() {
        Statement.Query query = (Statement.Query)
                script("SELECT {s:String} FROM {t:Identifier}").next();
        assertThat(SqlPrinter.print(query.select())).isEqualTo("SELECT CAST('a\\tb', 'String') FROM events");
        assertThatThrownBy(() -> script("SELECT {x:UInt8}").next()).hasMessageContaining("param_x");
    }

    @Test
    void whatWouldBeMisreadIsRefused() {
        assertThatThrownBy(() -> script("INSERT INTO t FORMAT CSV;\na").next()).hasMessageContaining("semicolon");
        assertThatThrownBy(() -> script("/* open; USE d").next()).hasMessageContaining("not closed");
        assertThatThrownBy(() -> new ScriptReader(
                                new ByteArrayInputStream(new byte[] {'a', -1}),
                                Map.of(),
                                RequestLimits.DEFAULTS.statementBytes())
                        .next())
                .hasMessageContaining("not UTF-8");
    }
}
