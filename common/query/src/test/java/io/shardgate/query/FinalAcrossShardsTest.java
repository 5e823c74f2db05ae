package io.shardgate.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.column.LongColumn;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spreads a table's history over shards whose weights keep changing, and expects what one shard would show. */
class FinalAcrossShardsTest {
    private static final int KEYS = 12;

    /** With these numbers of shards, some keys return to the shard that they began on. */
    private static final List<Integer> SHARDS_BY_EPOCH = List.of(2, 3, 2, 3);

    private static QueryFixture fixture;

    private final List<List<PartFile>> shards = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    private final List<PartFile> unsharded = new ArrayList<>();
    private LocalTable table;
    private final AtomicLong rowsFromShards = new AtomicLong();

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        fixture = new QueryFixture(folder);
    }

    @AfterAll
    static void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ReplacingMergeTree",
                "ReplacingMergeTree(version)",
                "ReplacingMergeTree(version, gone)",
                "SummingMergeTree(sign)",
                "AggregatingMergeTree",
                "CollapsingMergeTree(sign)",
                "VersionedCollapsingMergeTree(sign, version)"
            })
    void everyEngineCollapsesAsOnOneShard(String engine) {
        create(engine);
        Random random = new Random(engine.hashCode());
        for (int insert = 0; insert < 2 * SHARDS_BY_EPOCH.size(); insert++) {
            insert(randomRows(random, insert), insert / 2, SHARDS_BY_EPOCH.get(insert / 2));
        }
        Relation one = QueryFixture.table(columns(), unsharded, 1, Relation.MergeRule.of(table));

        for (String query : List.of("SELECT * FROM t FINAL", "SELECT count(), sum(k) FROM t FINAL WHERE v % 2 = 0")) {
            assertThat(lines(query, sharded("0"), Map.of()))
                    .as(query)
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(lines(query, one, Map.of()));
        }
    }

    @Test
    void joinsSubqueriesAndTheFinalSettingSeeTheCollapsedRows() {
        updateEveryKey(1);

        assertThat(lines(
                        "SELECT count(), min(b.v) FROM t AS a JOIN t AS b USING k WHERE k NOT IN (SELECT k FROM t WHERE v = 0)",
                        sharded("0"),
                        Map.of("final", "1")))
                .containsExactly(KEYS + "\t1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"t FINAL", "(SELECT k, v, _shard_num FROM t FINAL)"})
    void theShardsSendOnlyTheRowsOfTheKeysThatAreAskedFor(String from) {
        updateEveryKey(1);

        assertThat(lines("SELECT v, _shard_num FROM " + from + " WHERE k = 2", sharded("0"), Map.of()))
                .containsExactly("1\t3");
        assertThat(rowsFromShards).hasValue(2);
    }

    @Test
    void withinAnEpochTheRowAtTheKeysOwnerIsTheNewer() {
        updateEveryKey(0);

        assertThat(lines("SELECT count(), min(v) FROM t FINAL", sharded("k % 3 + 1 = _shard_num"), Map.of()))
                .containsExactly(KEYS + "\t1");
    }

    @Test
    void aDistributedTableMayHaveFewerColumnsAndOtherTypes() {
        updateEveryKey(1);
        Relation.Sharded whole = sharded("0");
        Relation narrow = new Relation.Sharded(
                List.of(ColumnDefinition.of(new Field("k", SimpleType.STRING))),
                whole.localTable(),
                whole.shards(),
                whole.reader(),
                whole.movedKeys());

        assertThat(lines("SELECT * FROM t FINAL WHERE k < '2'", narrow, Map.of()))
                .containsExactlyInAnyOrder("'0'", "'1'", "'10'", "'11'");
    }

    @Tag("slow")
    @Test
    void rowsThatDoNotFitInMemoryKeepTheirOrder(@TempDir Path folder) throws IOException {
        create("ReplacingMergeTree");
        for (int version = 0; version < 4; version++) {
            insert(
                    rows("SELECT number, " + version + ", 0, 0, 1, 0 FROM numbers(500000)"),
                    version / 2,
                    3 - version / 2);
        }

        try (QueryFixture gateway = new QueryFixture(folder, 32 << 20, 1L << 40)) {
            assertThat(QueryFixture.lines(
                            gateway.query("SELECT count(), min(v) FROM t FINAL", Map.of("t", sharded("0")))))
                    .containsExactly("500000\t3");
        }
    }

    private void updateEveryKey(int epochOfUpdate) {
        create("ReplacingMergeTree");
        insert(rows("SELECT number, 0, 0, 0, 1, 0 FROM numbers(" + KEYS + ")"), 0, 2);
        insert(rows("SELECT number, 1, 0, 0, 1, 0 FROM numbers(" + KEYS + ")"), epochOfUpdate, 3);
    }

    private void create(String engine) {
        String create = "CREATE TABLE t (k UInt64, v UInt8, version UInt8, gone UInt8, sign Int8,"
                + " last SimpleAggregateFunction(anyLast, UInt8)) ENGINE = " + engine + " ORDER BY k";
        table = SchemaChange.apply(
                        Schema.INITIAL.upgraded(),
                        (Statement.Ddl) SqlParser.statement(create),
                        "default",
                        SchemaQueryDescriber.WITHOUT_SYSTEM_TABLES)
                .storageOf(new TableName("default", "t"));
    }

    private Block randomRows(Random random, int insert) {
        return rows(("SELECT number, %1$d, cityHash64(number, %2$d) %% 3 AS h, cityHash64(h, number) %% 2,"
                        + " if(cityHash64(%2$d, number) %% 2 = 0, 1, -1), %1$d FROM numbers(%3$d) WHERE sipHash64(number, %2$d) %% 2 = 0")
                .formatted(insert, random.nextInt(), KEYS));
    }

    private Block rows(String query) {
        Block rows = fixture.query(query, Map.of());
        return new Block(table.columns().fields(), rows.columns(), rows.rows());
    }

    private void insert(Block rows, int epoch, int shardCount) {
        unsharded.add(fixture.part(rows));
        LongColumn keys = (LongColumn) rows.column("k");
        for (int shard = 0; shard < shardCount; shard++) {
            int index = shard;
            int[] own = IntStream.range(0, rows.rows())
                    .filter(row -> keys.get(row) % shardCount == index)
                    .toArray();
            if (own.length > 0) {
                PartFile file = fixture.part(rows.gather(own, 0, own.length));
                shards.get(shard)
                        .add(new PartFile(file.path(), file.rows(), file.layout(), "all", epoch, QueryFixture.NOW));
            }
        }
    }

    private Relation.Sharded sharded(String isAtOwner) {
        Relation.MergeRule rule = Relation.MergeRule.of(table);
        return new Relation.Sharded(
                columns(),
                new TableName("db", "local"),
                List.of(1, 2, 3),
                (shard, select) -> {
                    Relation local = QueryFixture.table(columns(), shards.get(shard - 1), shard, rule);
                    Block answer = fixture.query(SqlPrinter.print(select), Map.of("local", local));
                    rowsFromShards.addAndGet(answer.rows());
                    return Optional.of(BlockSource.of(answer));
                },
                Optional.of(new Relation.MovedKeys(columns(), rule, SqlParser.expression(isAtOwner))));
    }

    private List<ColumnDefinition> columns() {
        return table.columns().storedDefinitions();
    }

    private static List<String> lines(String query, Relation table, Map<String, String> settings) {
        return fixture.blocks(query, Map.of("t", table), settings).stream()
                .flatMap(block -> QueryFixture.lines(block).stream())
                .toList();
    }
}
