package io.shardgate.node.merge;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.parquet.ParquetWriter;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class MergingBlockSourceTest {
    private static final LocalTable TABLE = SchemaChange.apply(
                    Schema.INITIAL.upgraded(),
                    (Statement.Ddl)
                            SqlParser.statement(
                                    "CREATE TABLE t (kind String, time Int64, text String) ENGINE = MergeTree ORDER BY (kind, time)"),
                    "default",
                    (query, known) -> List.of())
            .storageOf(new TableName("default", "t"));

    private static final Comparator<Row> KEY = comparing(Row::kind).thenComparing(Row::time);

    private record Row(String kind, long time, String text) {}

    @Property(tries = 12, seed = "1")
    void givesAllRowsInOrderOfKeyAndRunAndAtMostARowGroupAtATime(@ForAll long seed) {
        Random random = new Random(seed);
        List<Row> expected = new ArrayList<>();
        List<BlockSource> runs = new ArrayList<>();
        for (int run = random.nextInt(2, 9); run > 0; run--) {
            List<Row> rows = sortedRows(random, run);
            expected.addAll(rows);
            runs.add(inBlocks(rows, random));
        }
        expected.sort(KEY);

        List<Row> merged = new ArrayList<>();
        BlockSource source = new MergingBlockSource(TABLE, runs, () -> {});
        for (Block block = source.next(); block != null; block = source.next()) {
            assertThat(block.byteSize()).isLessThan(ParquetWriter.GROUP_BYTES * 9 / 8);
            for (int row = 0; row < block.rows(); row++) {
                merged.add(new Row(
                        ((BytesColumn) block.column(0)).getString(row),
                        ((LongColumn) block.column(1)).get(row),
                        ((BytesColumn) block.column(2)).getString(row)));
            }
        }

        assertThat(merged).isEqualTo(expected);
    }

    /** The runs overlap more or less, and many keys are equal. */
    private static List<Row> sortedRows(Random random, int run) {
        int start = random.nextInt(-300, 300);
        int texts = 1 << random.nextInt(16);
        List<Row> rows = new ArrayList<>();
        for (int count = random.nextInt(12_000); count > 0; count--) {
            String text = "x".repeat(400) + run + " " + random.nextInt(texts);
            rows.add(new Row("kind " + random.nextInt(3), start + random.nextInt(400), text));
        }
        rows.sort(KEY);
        return rows;
    }

    private static BlockSource inBlocks(List<Row> rows, Random random) {
        List<Block> blocks = new ArrayList<>();
        for (int from = 0, to; from < rows.size(); from = to) {
            to = Math.min(rows.size(), from + random.nextInt(6000));
            BytesColumn kinds = new BytesColumn(0);
            LongColumn times = new LongColumn();
            BytesColumn texts = new BytesColumn(0);
            for (Row row : rows.subList(from, to)) {
                kinds.append(row.kind());
                times.append(row.time());
                texts.append(row.text());
            }
            blocks.add(
                    new Block(TABLE.columns().fields(), List.of(kinds, times, texts), to - from).dictionaryEncoded());
        }
        Iterator<Block> rest = blocks.iterator();
        return new BlockSource() {
            @Override
            public List<Field> fields() {
                return TABLE.columns().fields();
            }

            @Override
            public Block next() {
                return rest.hasNext() ? rest.next() : null;
            }

            @Override
            public void close() {}
        };
    }
}
