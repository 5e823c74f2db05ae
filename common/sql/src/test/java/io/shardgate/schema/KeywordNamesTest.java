package io.shardgate.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.sql.parser.SqlParser;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The schema is stored as SQL, so a new keyword must not change how a stored name is read. */
class KeywordNamesTest {
    static Stream<String> keywords() {
        return Stream.concat(
                IntStream.rangeClosed(1, ClickHouseLexer.VOCABULARY.getMaxTokenType())
                        .mapToObj(ClickHouseLexer.VOCABULARY::getLiteralName)
                        .filter(literal -> literal != null && literal.matches("'[a-z]+'"))
                        .map(literal -> literal.replace("'", "")),
                Stream.of("any", "asc", "both", "desc", "signed"));
    }

    @ParameterizedTest
    @MethodSource("keywords")
    void aDefinitionWhoseNamesAreAKeywordParsesBack(String keyword) {
        Schema schema = TestSchemas.of(Stream.of(
                        """
                        CREATE TABLE @ (@ UInt8, c1 UInt8 DEFAULT @ COMMENT 'c', c2 Tuple(@ UInt8) ALIAS tuple(@),
                            c3 UInt8 EPHEMERAL @, c4 Array(UInt8) DEFAULT arrayMap(@ -> @ + 1, [@]), INDEX @ @ TYPE minmax,
                            CONSTRAINT @ CHECK @, PROJECTION @ (SELECT @ ORDER BY @))
                        ENGINE = MergeTree PARTITION BY @ ORDER BY @ SAMPLE BY @ COMMENT 'c'""",
                        "CREATE TABLE t2 (@ Nullable(UInt8)) ENGINE = Null",
                        "CREATE TABLE t3 (@ UInt8) ENGINE = MergeTree ORDER BY (@ DESC)")
                .map(sql -> sql.replace("@", "`" + keyword + "`"))
                .toArray(String[]::new));

        for (Table table : schema.tables().values()) {
            Statement.CreateTable parsed = (Statement.CreateTable)
                    SqlParser.statement(table.definition().createStatement());
            assertThat(List.of(parsed.columns(), parsed.elements(), parsed.storage()))
                    .isEqualTo(List.of(
                            table.definition().columns(),
                            table.definition().elements(),
                            table.definition().storage()));
        }
    }
}
