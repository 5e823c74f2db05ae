package io.shardgate.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.context.Relation;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The expected rows with {@code join_use_nulls=0} are ClickHouse 26.7's. */
class JoinTest {
    private static final Map<String, String> WITHOUT_NULLS = Map.of("join_use_nulls", "0");

    private static QueryFixture fixture;
    private static Map<String, Relation> tables;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        fixture = new QueryFixture(folder);
        Block left = fixture.query(
                "SELECT toUInt8(number) AS k, CAST(toString(number) AS LowCardinality(String)) AS s FROM numbers(2)",
                Map.of());
        Block right = fixture.query("""
                SELECT toUInt16(number + 1) AS k, toDate('2025-01-01') AS d, toNullable(number) AS n,
                  CAST('b' AS Enum8('a' = 3, 'b' = 4)) AS e FROM numbers(2)""", Map.of());
        tables = Map.of(
                "l",
                fixture.parts(left, 1),
                "r",
                new Relation.WithAliases(fixture.sharded(right), Map.of("next", SqlParser.expression("k + 1"))));
    }

    @AfterAll
    static void stop() {
        fixture.close();
    }

    @Test
    void aSideWithoutAMatchGivesItsTypesDefaults() {
        Block full = withoutNulls("SELECT * FROM l FULL JOIN r USING k ORDER BY k");

        assertThat(full.fields())
                .map(field -> field.type().toString())
                .containsExactly(
                        "UInt16", "LowCardinality(String)", "Date", "Nullable(UInt64)", "Enum8('a' = 3, 'b' = 4)");
        assertThat(QueryFixture.lines(full))
                .containsExactly(
                        "0\t'0'\t'1970-01-01'\tNULL\t'a'",
                        "1\t'1'\t'2025-01-01'\t0\t'b'",
                        "2\t''\t'2025-01-01'\t1\t'b'");
    }

    @Test
    void aSubqueryMaySetJoinUseNullsForItself() {
        String query =
                "SELECT * FROM (SELECT r.k FROM l LEFT JOIN r ON l.k = r.k WHERE l.k = 0 SETTINGS join_use_nulls = %d)";

        assertThat(QueryFixture.lines(withoutNulls(query.formatted(1)))).containsExactly("NULL");
        assertThat(QueryFixture.lines(fixture.query(query.formatted(0), tables)))
                .containsExactly("0");
    }

    @Test
    void filtersAndLaterJoinsSeeTheDefaults() {
        assertThat(QueryFixture.lines(withoutNulls("SELECT l.k, r.k FROM l RIGHT JOIN r ON l.k = r.k WHERE s = ''")))
                .containsExactly("0\t2");
        assertThat(QueryFixture.lines(
                        withoutNulls("SELECT x.s FROM l LEFT JOIN r ON l.k = r.k JOIN l AS x ON r.k = x.k ORDER BY 1")))
                .containsExactly("'0'", "'1'");
    }

    @Test
    void anAliasColumnHasNoValueWhereThereIsNoMatch() {
        String query = "SELECT next FROM l LEFT JOIN r USING k ORDER BY k";

        assertThat(QueryFixture.lines(withoutNulls(query))).containsExactly("0", "2");
        assertThat(QueryFixture.lines(fixture.query(query, tables))).containsExactly("NULL", "2");
    }

    @Test
    void joinsAndInKeepTheOrderOfTheirInputsIfAsked() {
        QueryContext context = new QueryContext(
                "db", StatementSettings.DEFAULTS, QueryFixture.NOW, name -> tables.get(name.table()), true);
        Select select = SqlParser.select("""
                SELECT a.number * 30 + b.number FROM numbers(10) AS a JOIN numbers(30) AS b ON a.number % 3 = b.number % 3
                WHERE b.number IN (SELECT number FROM numbers(1000))""");

        try (BlockSource result = fixture.engine.run(select, context)) {
            assertThat(QueryFixture.lines(result.readAll()))
                    .map(Long::valueOf)
                    .hasSize(100)
                    .isSorted();
        }
    }

    private static Block withoutNulls(String query) {
        return Block.concat(fixture.blocks(query, tables, WITHOUT_NULLS));
    }
}
