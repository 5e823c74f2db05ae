package io.shardgate.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryEngineTest {
    @TempDir
    Path folder;

    private QueryFixture fixture;

    @BeforeEach
    void start() throws IOException {
        fixture = new QueryFixture(folder);
    }

    @AfterEach
    void stop() throws IOException {
        fixture.close();
        try (Stream<Path> left = Files.list(fixture.scratch)) {
            assertThat(left).isEmpty();
        }
    }

    @Test
    void givesNumbersInOrderInBlocksOfExactlyMaxBlockSize() {
        List<Block> blocks = fixture.blocks(
                "SELECT number FROM numbers(10, 50000) WHERE number % 2 = 0",
                Map.of(), Map.of("max_block_size", "10000"));

        assertThat(blocks).extracting(Block::rows).containsExactly(10_000, 10_000, 5000);
        assertThat(numbers(Block.concat(blocks)))
                .isEqualTo(LongStream.range(5, 25_005).map(n -> 2 * n).toArray());
    }

    @Test
    void streamsAnEndlessResult() {
        Select endless = SqlParser.select("SELECT number FROM numbers(18446744073709551615)");

        try (BlockSource result = fixture.engine.run(endless, QueryFixture.context(Map.of(), Map.of()))) {
            assertThat(result.next().rows()).isEqualTo(65_409);
        }
    }

    @Test
    void readsAPartOfSeveralRowGroupsInOrder() {
        Block written = rows("SELECT number FROM numbers(300000)");
        Relation table = QueryFixture.table(QueryFixture.definitions(written), List.of(fixture.part(written)), 1);

        assertThat(numbers(fixture.query("SELECT * FROM t", Map.of("t", table))))
                .isEqualTo(numbers(written));
    }

    @Test
    void countsPartsWithoutOpeningThem() {
        List<Field> fields = List.of(new Field("k", SimpleType.UINT8));
        List<PartFile> files = List.of(
                QueryFixture.partFile(Path.of("absent"), 70_000, fields),
                QueryFixture.partFile(Path.of("absent"), 2, fields));

        assertThat(lines("SELECT count() FROM t", QueryFixture.table(columns("k UInt8"), files, 1)))
                .containsExactly("70002");
    }

    @Test
    void oldPartsReadAddedColumnsAsTheirDefaults() {
        List<ColumnDefinition> columns = columns(
                "k UInt8",
                "twice UInt16 DEFAULT k * 2",
                "e Enum8('x' = 5)",
                "v String",
                "m UInt32 MATERIALIZED twice + 1");
        List<PartFile> files = List.of(
                fixture.part(rows("SELECT 3 AS k, 'old' AS v")),
                fixture.part(rows("SELECT 4 AS k, 300 AS twice, 'newer'  AS v")));
        Relation table = QueryFixture.table(columns, files, 2);

        assertThat(lines("SELECT * FROM t", table)).containsExactly("3\t6\t'x'\t'old'", "4\t300\t'x'\t'newer'");
        assertThat(lines("SELECT m, _shard_num FROM t WHERE m < 100", table)).containsExactly("7\t2");
        assertThat(lines("SELECT e FROM t", table)).containsExactly("'x'", "'x'");
    }

    @Test
    void namesAndStringsStayText() {
        Relation table = fixture.sharded(rows("SELECT 1 AS a, 2 AS A, 'x'');--' AS `\"; DROP`, 4 AS `n.b`"));

        assertThat(lines("SELECT A, a, n.b FROM t WHERE `\"; DROP` = 'x'');--' ORDER BY 1", table))
                .containsExactly("2\t1\t4");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT count(), avg(number), argMax(k, number) FROM t      | 3
            SELECT k, sum(number) FROM t GROUP BY k ORDER BY 2 LIMIT 1 | 8
            SELECT uniqExact(k) FROM t                                 | 8
            SELECT DISTINCT k FROM t                                   | 8
            SELECT * FROM t WHERE toString(number) LIKE '99%'          | 11
            SELECT k FROM t ORDER BY number DESC LIMIT 2 OFFSET 1      | 6
            SELECT * FROM t LIMIT 400                                  | 733
            SELECT max(n) FROM (SELECT number + 1 AS n FROM t)         | 3
            """)
    void shardsSendOnlyWhatIsNeeded(String query, long rows) {
        lines(query, fixture.sharded(rows("SELECT number, number % 4 AS k FROM numbers(1000)")));

        assertThat(fixture.rowsFromShards).hasValue(rows);
    }

    @Test
    void tellsWhichShardARowIsOn() {
        Relation table = fixture.sharded(rows("SELECT number FROM numbers(9)"));

        assertThat(lines("SELECT _shard_num, count() FROM t GROUP BY 1 ORDER BY 1", table))
                .containsExactly("1\t3", "3\t6");
    }

    @Test
    void asksAllShardsAtOnceAndLeavesOutThoseThatAreSkipped() {
        Phaser allAsked = new Phaser(3);
        Relation table = shards((shard, select) -> {
            allAsked.arriveAndAwaitAdvance();
            return shard == 2 ? Optional.empty() : Optional.of(BlockSource.of(rows("SELECT " + shard)));
        });

        assertThat(lines("SELECT k FROM t", table)).containsExactly("1", "3");
    }

    @Test
    void aShardsFailureIsTheQuerys() {
        Relation table = shards((shard, select) -> {
            throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception("Stale");
        });

        assertFails(() -> lines("SELECT k FROM t ORDER BY k", table), ErrorCode.ALL_REPLICAS_ARE_STALE);
    }

    @Test
    void bindsTheContextForAllShards() {
        Relation table = fixture.sharded(rows("SELECT 1 AS k"));

        assertThat(lines("SELECT currentDatabase(), version(), timezone(), now(), now64(6), today() FROM t", table))
                .containsExactly(
                        "'db'\t'26.7.1.1'\t'UTC'\t'2025-03-04 05:06:07'\t'2025-03-04 05:06:07.123456'\t'2025-03-04'");
    }

    @Test
    void answersTheHandshakeOfTheGoClient() {
        assertThat(QueryFixture.lines(rows("SELECT displayName(), VERSION(), toTypeName(revision()), currentUser()")))
                .containsExactly("'shardgate'\t'26.7.1.1'\t'UInt32'\t'default'");
    }

    @Test
    void aRandomValueIsDrawnOnceForEachRow() {
        Relation table = fixture.sharded(rows("SELECT number FROM numbers(1000)"));

        assertThat(lines("SELECT rand() % 2 AS coin, coin + 1 FROM t WHERE coin = 1", table))
                .hasSizeBetween(300, 700)
                .containsOnly("1\t2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT sum(number) FROM numbers(1000000000000000)",
                "SELECT count() FROM numbers(300000) a, numbers(300000) b, numbers(300000) c",
                "SELECT k FROM t"
            })
    void stopsAtMaxExecutionTime(String query) {
        CompletableFuture<Optional<BlockSource>> silence = new CompletableFuture<>();
        Map<String, Relation> tables = Map.of("t", shards((shard, select) -> silence.join()));

        assertFails(
                () -> fixture.blocks(query, tables, Map.of("max_execution_time", "0.5")), ErrorCode.TIMEOUT_EXCEEDED);
        silence.complete(Optional.empty());
    }

    @Test
    void reportsTheMemoryLimitAndGoesOn() throws IOException {
        try (QueryFixture small = new QueryFixture(folder.resolve("small"), 16 << 20, 1L << 40)) {
            assertFails(
                    () -> small.query("SELECT median(number) FROM numbers(5000000)", Map.of()),
                    ErrorCode.MEMORY_LIMIT_EXCEEDED);
            assertThat(QueryFixture.lines(small.query("SELECT max(number) FROM numbers(5)", Map.of())))
                    .containsExactly("4");
        }
    }

    @Test
    void leavesDiskSpaceForOthers() throws IOException {
        try (QueryFixture cramped = new QueryFixture(folder.resolve("cramped"), 256 << 20, 1 << 20)) {
            assertFails(
                    () -> cramped.query("SELECT rand64() FROM system.numbers ORDER BY 1", Map.of()),
                    ErrorCode.NOT_ENOUGH_SPACE);
            assertThat(cramped.scratch).isEmptyDirectory();
        }
    }

    @Test
    void refusesToRepeatALargeValueForEveryRow() {
        assertFails(
                () -> rows("SELECT has((SELECT range(100000)), number) FROM numbers(10000)"),
                ErrorCode.MEMORY_LIMIT_EXCEEDED);
    }

    @Test
    void groupsRowsInMemoryWithoutDuckDb() {
        Relation piece = new Relation.InMemory(rows("SELECT number AS k, toString(number) AS v FROM numbers(5)"));
        fixture.engine.close();

        assertThat(lines(
                        "SELECT k % 2 AS odd, count(), avg(k), max(v), argMin(v, k) FROM t WHERE k > 0 GROUP BY odd",
                        piece))
                .containsExactly("1\t2\t2\t'3'\t'1'", "0\t2\t3\t'4'\t'2'");
        assertFails(() -> lines("SELECT k FROM t ORDER BY k", piece), ErrorCode.NETWORK_ERROR);
    }

    @Test
    void mergesTheStatesOfMoreGroupsThanItHoldsInMemory() {
        String states =
                "SELECT number % 40000 AS k, initializeAggregation('uniqState', number) AS s FROM numbers(80000)";
        Relation parts = fixture.parts(rows(states), 1);

        for (String source : List.of("t", "(" + states + ")")) {
            assertThat(lines(
                            "SELECT count(), uniqExact(k), min(n), max(n) FROM (SELECT k, uniqMerge(s) AS n FROM "
                                    + source + " GROUP BY k)",
                            parts))
                    .containsExactly("40000\t40000\t2\t2");
        }
    }

    @Test
    void aPartThatIsDamagedLateFailsTheQueryInsteadOfEndingIt() throws IOException {
        Block written = rows("SELECT toString(cityHash64(number)) AS v FROM numbers(400000)");
        PartFile part = fixture.part(written);
        byte[] bytes = Files.readAllBytes(part.path());
        Arrays.fill(bytes, bytes.length * 3 / 4, bytes.length - 2000, (byte) -1);
        Files.write(part.path(), bytes);
        Relation table = QueryFixture.table(QueryFixture.definitions(written), List.of(part), 1);

        assertThatThrownBy(() -> lines("SELECT v FROM t", table)).isInstanceOf(ShardgateException.class);
    }

    @Test
    void readsNoFileOutsideItsFolders() throws IOException {
        Block block = rows("SELECT 1 AS k");
        Path outside = Files.copy(fixture.part(block).path(), folder.resolve("outside.parquet"));
        Relation table = QueryFixture.table(
                QueryFixture.definitions(block), List.of(QueryFixture.partFile(outside, 1, block.fields())), 1);

        assertThatThrownBy(() -> lines("SELECT k FROM t", table)).hasMessageContaining("Permission Error");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT * FROM t FINAL                                     | ILLEGAL_FINAL    | FINAL
            SELECT * FROM file('x')                                   | UNKNOWN_FUNCTION | file
            SELECT sumMerge(k) FROM t                                 | ILLEGAL_TYPE_OF_ARGUMENT | sumMerge
            SELECT 1 FROM t a LEFT JOIN t b ON a.k < b.k              | NOT_IMPLEMENTED  | LEFT JOIN
            SELECT corr(k, k) FROM t                                  | UNKNOWN_FUNCTION | corr
            SELECT (SELECT k FROM numbers(1)) FROM t                  | NOT_IMPLEMENTED  | row around it
            SELECT a + 1 AS b, b + 1 AS a                             | CYCLIC_ALIASES   | alias
            WITH (SELECT x) AS x SELECT x                             | TOO_DEEP_AST     | subqueries
            """)
    void refusesByName(String query, ErrorCode code, String cause) {
        assertFails(() -> lines(query, new Relation.InMemory(rows("SELECT 1 AS k"))), code)
                .hasMessageContaining(cause);
    }

    @Test
    void refusesAliasesThatDoubleWithoutEnd() {
        String doubling = IntStream.range(0, 50)
                .mapToObj(i -> "a" + i + " + a" + i + " AS a" + (i + 1))
                .collect(joining(", ", "SELECT 1 AS a0, ", ""));

        assertFails(() -> rows(doubling), ErrorCode.TOO_BIG_AST);
    }

    private Block rows(String query) {
        return fixture.query(query, Map.of());
    }

    private List<String> lines(String query, Relation table) {
        return QueryFixture.lines(fixture.query(query, Map.of("t", table)));
    }

    private static Relation shards(Relation.ShardReader reader) {
        return new Relation.Sharded(columns("k UInt32"), new TableName("db", "local"), List.of(1, 2, 3), reader);
    }

    private static List<ColumnDefinition> columns(String... definitions) {
        return ((Statement.CreateTable) SqlParser.statement("CREATE TABLE t (" + String.join(", ", definitions) + ")"))
                .columns();
    }

    private static long[] numbers(Block block) {
        return Arrays.copyOf(((LongColumn) block.column(0)).values(), block.rows());
    }

    private static AbstractThrowableAssert<?, ?> assertFails(Runnable query, ErrorCode code) {
        return assertThatThrownBy(query::run)
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure ->
                                assertThat(failure.code()).as(failure.message()).isEqualTo(code));
    }
}
