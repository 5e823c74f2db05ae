package io.shardgate.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.query.context.Relation;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The setting {@code additional_table_filters}. */
class TableFiltersTest {
    private static QueryFixture fixture;
    private static Map<String, Relation> tables;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        fixture = new QueryFixture(folder);
        Block rows = fixture.query("SELECT number AS n FROM numbers(10)", Map.of());
        tables = Map.of(
                "a",
                fixture.parts(rows, 1),
                "b",
                new Relation.WithAliases(fixture.sharded(rows), Map.of("next", SqlParser.expression("n + 1"))));
    }

    @AfterAll
    static void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            SELECT count() FROM a; {}; 10
            SELECT count() FROM a; {'a': 'n < 3'}; 3
            SELECT count() FROM a; {'other.a': 'n < 3'}; 10
            SELECT count() FROM a; {'db.a': 'n < 3', 'a': 'n < 1'}; 3
            SELECT count() FROM b; {'b': 'next < 3'}; 2
            SELECT count() FROM (SELECT n + 5 AS n FROM a); {'a': 'n < 3'}; 3
            SELECT count() FROM a AS x CROSS JOIN a AS y; {'x': 'n < 3'}; 30
            SELECT count() FROM a LEFT JOIN b USING n; {'b': 'n < 3'}; 10
            SELECT count() FROM a WHERE n IN (SELECT n FROM b); {'b': 'n < 3'}; 3
            SELECT count() FROM a; {'a': 'n IN (SELECT next FROM b)'}; 9
            """)
    void filtersEachReadOfTheTableThatItNames(String query, String filters, String count) {
        assertThat(QueryFixture.lines(run(query, filters))).containsExactly(count);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            n < 3; Write a map of strings
            {'a': 'n <'}; In the setting additional_table_filters: Syntax error
            {'a': 'absent = 1'}; Unknown column absent
            {'a': 'sum(n) > 1'}; additional_table_filters
            """)
    void refusesWhatIsNoConditionOnARow(String filters, String message) {
        assertThatThrownBy(() -> run("SELECT n FROM a", filters)).hasMessageContaining(message);
    }

    private static Block run(String query, String filters) {
        return Block.concat(fixture.blocks(query, tables, Map.of("additional_table_filters", filters)));
    }
}
