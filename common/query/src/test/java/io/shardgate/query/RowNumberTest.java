package io.shardgate.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.query.context.Relation;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowNumberTest {
    private static QueryFixture fixture;
    private static Map<String, Relation> tables;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        fixture = new QueryFixture(folder);
        Block rows = fixture.query("SELECT number AS n, n % 2 AS odd, nullIf(n, 2) AS f FROM numbers(5)", Map.of());
        tables = Map.of("t", fixture.sharded(rows));
    }

    @AfterAll
    static void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            SELECT row_number() OVER () FROM numbers(3); 1 2 3
            SELECT ROW_NUMBER() OVER (PARTITION BY odd ORDER BY n DESC) FROM t ORDER BY n; 3 2 2 1 1
            SELECT row_number() OVER (ORDER BY f DESC NULLS FIRST) + 10 FROM t ORDER BY n; 15 14 11 13 12
            SELECT row_number() OVER (ORDER BY (odd, n) DESC) FROM t ORDER BY n LIMIT 2; 5 2
            SELECT x FROM (SELECT n, row_number() OVER (ORDER BY n DESC) AS x FROM t) WHERE n = 1; 4
            SELECT row_number() OVER (ORDER BY sum(n)) FROM t GROUP BY odd ORDER BY odd; 2 1
            SELECT x FROM (SELECT odd, row_number() OVER (ORDER BY odd) AS x FROM t GROUP BY ALL) ORDER BY x; 1 2
            SELECT n FROM t ORDER BY row_number() OVER (ORDER BY n DESC) LIMIT 1; 4
            SELECT arrayJoin([10, 20]) + row_number() OVER (ORDER BY n) FROM t WHERE n < 2 ORDER BY 1; 11 12 21 22
            """)
    void numbersTheRowsOfAllShards(String query, String expected) {
        String printed = SqlPrinter.print(SqlParser.select(query));

        assertThat(SqlParser.select(printed)).isEqualTo(SqlParser.select(query));
        assertThat(String.join(" ", QueryFixture.lines(fixture.query(query, tables))))
                .isEqualTo(expected);
    }

    @Test
    void theColumnIsNamedAsInClickHouse() {
        assertThat(fixture.query("SELECT row_number() OVER (PARTITION BY odd ORDER BY n) FROM t", tables)
                        .fields())
                .containsExactly(new Field("row_number() OVER (PARTITION BY odd ORDER BY n ASC)", SimpleType.UINT64));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            SELECT n FROM t WHERE row_number() OVER () = 1; use a subquery
            SELECT sum(row_number() OVER ()) FROM t; use a subquery
            SELECT count() FROM t GROUP BY row_number() OVER (); use a subquery
            SELECT rank() OVER (); other than row_number
            SELECT row_number() OVER w FROM t WINDOW w AS (); name or frame
            SELECT row_number() OVER (ORDER BY n ROWS UNBOUNDED PRECEDING) FROM t; name or frame
            """)
    void refusesOtherPlacesAndOtherWindows(String query, String message) {
        assertThatThrownBy(() -> fixture.query(query, tables)).hasMessageContaining(message);
    }
}
