package io.shardgate.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.collapse.ReplacingRule;
import io.shardgate.collapse.SummingRule;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FinalTest {
    private static final String COLUMNS = "k UInt64, version UInt64, v UInt64";

    private QueryFixture fixture;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        fixture = new QueryFixture(folder);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @Test
    void theNewestRowOfAKeyWinsAcrossPartsAndRowGroups() {
        Relation table = replacing(
                "k",
                Optional.empty(),
                part("SELECT number % 50000, 0, number FROM numbers(300000)"),
                part("SELECT number, 0, 1 FROM numbers(10)"));

        assertThat(lines("SELECT count(), countIf(v = 250000 + k), countIf(v = 1) FROM t FINAL", table))
                .containsExactly("50000\t49990\t10");
    }

    @Test
    void theHighestVersionWinsOverTheNewestRow() {
        Relation table = replacing("k", Optional.of("version"), part("SELECT 1, 9, 10"), part("SELECT 1, 8, 20"));

        assertThat(lines("SELECT v, _shard_num FROM t FINAL", table)).containsExactly("10\t2");
    }

    @Test
    void aFilterNeverUncoversAReplacedRow() {
        Relation table = replacing("intDiv(k, 10)", Optional.empty(), part("SELECT 11, 0, 1"), part("SELECT 12, 0, 2"));

        assertThat(lines("SELECT k FROM t FINAL WHERE v = 1", table)).isEmpty();
        assertThat(lines("SELECT k FROM t FINAL WHERE k = 11", table)).isEmpty();
        assertThat(lines("SELECT k FROM t FINAL WHERE k = 12", table)).containsExactly("12");
    }

    @Test
    void partsFromBeforeAnAddedColumnKeepTheirPlace() {
        Block old = fixture.query("SELECT toUInt64(1) AS k, toUInt64(0) AS version", Map.of());
        Relation table = replacing("k", Optional.empty(), fixture.part(old), part("SELECT 1, 0, 5"), fixture.part(old));

        assertThat(lines("SELECT v FROM t FINAL WHERE k = 1", table)).containsExactly("0");
    }

    @Test
    void sumsEachKeyAndLeavesOutThoseThatComeToZero() {
        Relation table = table(
                "k",
                new SummingRule(fields(), List.of("v"), Set.of("k"), List.of()),
                part("SELECT number % 3, 7, number % 3 FROM numbers(30000)"),
                part("SELECT 2, 8, 1"));

        assertThat(lines("SELECT * FROM t FINAL ORDER BY k", table)).containsExactly("1\t7\t10000", "2\t7\t20001");
    }

    @Test
    void eachShardMergesItsOwnRows() {
        Relation local = replacing("k", Optional.empty(), part("SELECT 1, 0, 10"), part("SELECT 1, 0, 20"));
        Relation table = new Relation.Sharded(
                columns(),
                new TableName("db", "local"),
                List.of(1, 2),
                (shard, select) ->
                        Optional.of(BlockSource.of(fixture.query(SqlPrinter.print(select), Map.of("local", local)))));

        assertThat(lines("SELECT count(), sum(v) FROM t FINAL", table)).containsExactly("2\t40");
    }

    @Test
    void anEmptyTableHasNoRows() {
        assertThat(lines("SELECT count() FROM t FINAL", replacing("k", Optional.empty())))
                .containsExactly("0");
    }

    private PartFile part(String query) {
        Block rows = fixture.query(query, Map.of());
        return fixture.part(new Block(fields(), rows.columns(), rows.rows()));
    }

    private List<String> lines(String query, Relation table) {
        return QueryFixture.lines(fixture.query(query, Map.of("t", table)));
    }

    private static Relation replacing(String key, Optional<String> version, PartFile... files) {
        return table(
                key,
                new ReplacingRule(
                        fields().stream()
                                .filter(field -> version.equals(Optional.of(field.name())))
                                .findFirst()
                                .orElse(null),
                        null),
                files);
    }

    private static Relation table(String key, CollapseRule collapseRule, PartFile... files) {
        return QueryFixture.table(
                columns(), List.of(files), 2, new Relation.MergeRule(List.of(SqlParser.expression(key)), collapseRule));
    }

    private static List<ColumnDefinition> columns() {
        return ((Statement.CreateTable) SqlParser.statement("CREATE TABLE t (" + COLUMNS + ")")).columns();
    }

    private static List<Field> fields() {
        return columns().stream().map(ColumnDefinition::field).toList();
    }
}
