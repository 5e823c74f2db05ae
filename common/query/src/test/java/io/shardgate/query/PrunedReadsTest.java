package io.shardgate.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.collapse.ReplacingRule;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks which conditions a query hands to its tables, with a table that drops every part that it may. */
class PrunedReadsTest {
    private static final int PARTS = 6;
    private static final Relation.MergeRule REPLACING =
            new Relation.MergeRule(List.of(Identifier.of("k")), new ReplacingRule(null, null));

    private static QueryFixture fixture;
    private static Relation.Parts whole;
    private static final Map<Path, Block> ROWS = new HashMap<>();

    private int partsRead;

    /** Part {@code p} has the keys {@code p} and {@code p + 1}, so it replaces a row of the part before it. */
    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        fixture = new QueryFixture(folder);
        List<PartFile> files = new ArrayList<>();
        for (int part = 0; part < PARTS; part++) {
            Block rows =
                    fixture.query("SELECT number + %1$d AS k, %1$d AS p FROM numbers(2)".formatted(part), Map.of());
            files.add(fixture.part(rows));
            ROWS.put(files.get(part).path(), rows);
        }
        whole = (Relation.Parts) QueryFixture.table(
                QueryFixture.definitions(ROWS.get(files.get(0).path())), files, 1, REPLACING);
    }

    @AfterAll
    static void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT count() FROM t WHERE p = 2                                                          | 1
            SELECT k FROM t WHERE p = 9                                                                | 0
            SELECT k FROM t WHERE p < 2 AND k IN (SELECT 1)                                            | 2
            SELECT * FROM (SELECT k, p * 2 AS q FROM t WHERE p > 0) WHERE q < 4                        | 1
            SELECT * FROM (SELECT p FROM t UNION ALL SELECT k FROM t) WHERE p = 2                      | 3
            SELECT * FROM (SELECT * FROM t ORDER BY p, k LIMIT 3) WHERE p = 1                          | 6
            SELECT * FROM (SELECT k, min(p) AS p FROM t GROUP BY k) WHERE p = 1                        | 6
            SELECT * FROM t AS a JOIN t AS b USING k WHERE a.p = 1 AND b.p = 2                         | 2
            SELECT * FROM t AS a LEFT JOIN t AS b ON a.k = b.p WHERE a.p > 3 AND b.k IS NULL           | 8
            SELECT * FROM t AS a RIGHT JOIN t AS b ON b.k = a.p WHERE b.p > 3 AND a.k IS NULL          | 8
            SELECT * FROM t AS a FULL JOIN t AS b ON a.k = b.p WHERE a.k IS NULL OR b.k IS NULL        | 12
            SELECT * FROM t FINAL WHERE k % 2 = 0 OR p = 2                                             | 6
            SELECT * FROM t FINAL WHERE p = 2                                                          | 6
            SELECT * FROM t FINAL WHERE k = 3 AND p = 2                                                | 2
            SELECT * FROM (SELECT k + 1 AS next, p FROM t FINAL) WHERE next = 4                        | 2
            """)
    void givesTheSameRowsFromFewerParts(String query, int expectedParts) {
        Relation pruned = new Relation.Parts(whole.columns(), this::onlyMatching, 1, REPLACING);

        assertThat(lines(query, pruned)).containsExactlyInAnyOrderElementsOf(lines(query, whole));
        assertThat(partsRead).isEqualTo(expectedParts);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 40})
    void everyRowKnowsItsPartition(int partitions) {
        PartFile file = whole.files().select(List.of()).get(0);
        List<PartFile> files = IntStream.range(0, partitions)
                .mapToObj(id -> new PartFile(file.path(), 2, file.layout(), "" + id, 2 * id, QueryFixture.NOW))
                .toList();
        Relation table = new Relation.Parts(whole.columns(), conditions -> files, 3, REPLACING);

        assertThat(lines("SELECT k, _partition_id, _weights_epoch, _shard_num FROM t WHERE _partition_id = '1'", table))
                .containsExactly("0\t'1'\t2\t3", "1\t'1'\t2\t3");
    }

    @Test
    void anOuterConditionDoesNotFailOnARowThatTheSubqueryLeavesOut() {
        assertThat(lines("SELECT k FROM (SELECT k FROM t FINAL WHERE p > 0) WHERE intDiv(6, k) = 3", whole))
                .containsExactly("2");
    }

    @Test
    void aMaterializedViewCannotReadAVirtualColumn() {
        Schema schema = apply(Schema.INITIAL.upgraded(), "CREATE TABLE t (_weights_epoch UInt8) ENGINE = Memory");
        String view = "CREATE MATERIALIZED VIEW v ENGINE = Memory AS SELECT %s FROM t";

        assertThatThrownBy(() -> apply(schema, view.formatted("_partition_id")))
                .hasMessageContaining("cannot use _partition_id");
        assertThat(apply(schema, view.formatted("_weights_epoch")).tables()).hasSize(2);
    }

    private static Schema apply(Schema schema, String ddl) {
        return SchemaChange.apply(
                schema,
                (Statement.Ddl) SqlParser.statement(ddl),
                "default",
                SchemaQueryDescriber.WITHOUT_SYSTEM_TABLES);
    }

    private List<PartFile> onlyMatching(List<Expression> conditions) {
        List<PartFile> files = whole.files().select(List.of()).stream()
                .filter(file -> conditions.isEmpty() || matches(ROWS.get(file.path()), ExpressionTrees.and(conditions)))
                .toList();
        partsRead += files.size();
        return files;
    }

    private static boolean matches(Block rows, Expression condition) {
        String query = "SELECT 1 FROM t WHERE " + SqlPrinter.print(condition);
        return !lines(query, new Relation.InMemory(rows)).isEmpty();
    }

    private static List<String> lines(String query, Relation table) {
        return QueryFixture.lines(fixture.query(query, Map.of("t", table)));
    }
}
