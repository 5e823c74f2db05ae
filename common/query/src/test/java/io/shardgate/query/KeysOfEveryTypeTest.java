package io.shardgate.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.block.RowGrouping;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.sort.RowSorter;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.apache.commons.io.file.PathUtils;

/** Sorts, groups and joins by values of random types, in parts of which some hold text and some other bytes. */
class KeysOfEveryTypeTest {
    private static final int ROWS = 24;

    private static Path folder;
    private static QueryFixture fixture;

    @BeforeContainer
    static void start() throws IOException {
        folder = Files.createTempDirectory("keys");
        fixture = new QueryFixture(folder);
    }

    @AfterContainer
    static void stop() throws IOException {
        fixture.close();
        PathUtils.deleteDirectory(folder);
    }

    /** Floats and UUIDs are left out, since parts keep them in another order than queries give. */
    @Property(tries = 30, seed = "1", shrinking = ShrinkingMode.OFF)
    void duckDbAgreesWithTheOrderOfParts(@ForAll long seed) {
        RandomBlocks random = new RandomBlocks(new Random(seed))
                .withBinaryStrings()
                .withOnly(type -> RowSorter.canSortBy(type) && !QueryTypes.isFloat(type) && type != SimpleType.UUID);
        DataType type = random.type(3);
        Column keys = random.ofTypes(List.of(type), ROWS).column(0);
        Block rows = numbered(type, keys);
        Map<String, Relation> tables = Map.of("t", inParts(rows, 6), "m", new Relation.InMemory(rows));
        RowSorter sorter = new RowSorter(ROWS);
        sorter.sortBy(keys, type);
        RowGrouping groups = RowHashes.of(List.of(keys), ROWS).groupEqualRows();
        int[] firstRows = groups.firstRows();
        int[] pairs = IntStream.range(0, ROWS * ROWS)
                .filter(pair -> groups.groupOf(pair / ROWS) == groups.groupOf(pair % ROWS))
                .filter(pair -> !(keys instanceof NullableColumn nullable && nullable.isNull(pair / ROWS)))
                .toArray();

        assertThat(numbers("SELECT n FROM t ORDER BY k, n", tables))
                .as("%s", type)
                .isEqualTo(sorter.permutation());
        assertThat(numbers("SELECT n FROM m ORDER BY k, n", tables))
                .as("%s", type)
                .isEqualTo(sorter.permutation());
        assertThat(numbers("SELECT min(n) FROM t GROUP BY k ORDER BY 1", tables))
                .as("%s", type)
                .isEqualTo(firstRows);
        assertThat(numbers("SELECT t.n * 24 + m.n FROM t JOIN m ON t.k = m.k ORDER BY 1", tables))
                .as("%s", type)
                .isEqualTo(pairs);
        assertThat(numbers("SELECT count() FROM (SELECT DISTINCT k FROM t)", tables))
                .as("%s", type)
                .containsExactly(groups.count());
    }

    /** ClickHouse 26.7 gave these orders. */
    @Example
    void nullsAndNansWithinArraysGoWhereTheClauseSays() {
        String arrays = "SELECT arrayJoin([[1], [NULL], [nan], [], [1, NULL], [1, 2], [inf]]) AS a ORDER BY a ";

        assertThat(lines(arrays + "ASC", Map.of())).isEqualTo("[] [1] [1,2] [1,NULL] [inf] [nan] [NULL]");
        assertThat(lines(arrays + "DESC", Map.of())).isEqualTo("[inf] [1,2] [1,NULL] [1] [nan] [NULL] []");
        assertThat(lines(arrays + "ASC NULLS FIRST", Map.of())).isEqualTo("[] [NULL] [nan] [1] [1,NULL] [1,2] [inf]");
        assertThat(lines(arrays + "DESC NULLS FIRST", Map.of())).isEqualTo("[NULL] [nan] [inf] [1,NULL] [1,2] [1] []");
    }

    @Example
    void filtersFindTheSameBytesInTextAndBinaryParts() {
        Block strings =
                fixture.query("SELECT unhex(arrayJoin(['5C784646', 'FF', '41', 'C3', 'C3A9', '80']))", Map.of());
        Map<String, Relation> tables = Map.of("t", inParts(numbered(SimpleType.STRING, strings.column(0)), 1));

        assertThat(lines("SELECT hex(k) FROM t", tables)).isEqualTo("'5C784646' 'FF' '41' 'C3' 'C3A9' '80'");
        assertThat(numbers("SELECT n FROM t WHERE k = unhex('FF')", tables)).containsExactly(1);
        assertThat(numbers("SELECT n FROM t WHERE k = '\\\\xFF'", tables)).containsExactly(0);
        assertThat(numbers("SELECT n FROM t WHERE k > unhex('80') AND k <= 'é'", tables))
                .containsExactly(3, 4);
        assertThat(numbers("SELECT n FROM t WHERE k IN ('A', unhex('80'))", tables))
                .containsExactly(2, 5);
    }

    @Example
    void hundredsOfPartsThatAlternateBetweenTextAndBinaryKeepTheirOrder() {
        BytesColumn strings = new BytesColumn(0);
        IntStream.range(0, 300).forEach(row -> strings.append(new byte[] {(byte) -(row % 2)}, 0, 1));
        Map<String, Relation> tables = Map.of("t", inParts(numbered(SimpleType.STRING, strings), 1));

        assertThat(numbers("SELECT n FROM t WHERE k = unhex('FF')", tables))
                .isEqualTo(IntStream.range(0, 150).map(row -> 2 * row + 1).toArray());
    }

    @Example
    void anOuterJoinGivesATupleItsDefaultWhereThereIsNoMatch() {
        assertThat(lines(
                        "SELECT r.t FROM numbers(1) AS l LEFT JOIN (SELECT 5 AS n, (1, 'a', [2], toNullable(3), 0.5) AS t) AS r ON l.number = r.n",
                        Map.of()))
                .isEqualTo("(0,'',[],NULL,0)");
    }

    @Example
    void arraysThatAreTooDeepForDuckDbAreReadButNotSorted() {
        DataType type = SqlParser.type("Array(".repeat(60) + "String" + ")".repeat(60));
        Column keys = type.newColumn();
        type.appendDefault(keys);
        Map<String, Relation> tables = Map.of("t", inParts(numbered(type, keys), 1));

        assertThat(lines("SELECT k FROM t WHERE n = 0", tables)).isEqualTo("[]");
        assertThatThrownBy(() -> fixture.query("SELECT n FROM t ORDER BY k", tables))
                .hasMessageContaining("more than 12 nested");
    }

    @Example
    void inMatchesATupleWithAsManyValues() {
        String rows = "SELECT n FROM (SELECT number AS n, (n, 'a') AS t FROM numbers(3)) WHERE ";

        assertThat(numbers(rows + "t IN (SELECT 1, 'a')", Map.of())).containsExactly(1);
        assertThat(numbers(rows + "t IN (SELECT (1, 'a'))", Map.of())).containsExactly(1);
        assertThat(numbers(rows + "(n, 'a') IN (SELECT (1, 'a'))", Map.of())).containsExactly(1);
    }

    @Example
    void statesHaveNoOrder() {
        DataType type = new AggregateFunctionType("count", List.of());
        Map<String, Relation> tables = Map.of("t", new Relation.InMemory(numbered(type, type.newColumn())));

        assertThatThrownBy(() -> fixture.query("SELECT n FROM t ORDER BY k", tables))
                .hasMessageContaining("finalizeAggregation");
    }

    private static Block numbered(DataType type, Column keys) {
        return new Block(
                List.of(new Field("k", type), new Field("n", SimpleType.UINT32)),
                List.of(keys, new LongColumn(LongStream.range(0, keys.size()).toArray())),
                keys.size());
    }

    private static Relation inParts(Block rows, int rowsPerPart) {
        List<PartFile> files = IntStream.range(0, rows.rows() / rowsPerPart)
                .mapToObj(part -> fixture.part(rows.slice(part * rowsPerPart, (part + 1) * rowsPerPart)))
                .toList();
        return QueryFixture.table(QueryFixture.definitions(rows), files, 1);
    }

    private static String lines(String query, Map<String, Relation> tables) {
        return String.join(" ", QueryFixture.lines(fixture.query(query, tables)));
    }

    private static int[] numbers(String query, Map<String, Relation> tables) {
        return QueryFixture.lines(fixture.query(query, tables)).stream()
                .mapToInt(Integer::parseInt)
                .toArray();
    }
}
