package io.shardgate.e2e.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.column.LongColumn;
import io.shardgate.e2e.fixture.ClickHouseServer;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.local.SqlClient;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sort.RowSorter;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Compares merged parts of random nested types with ClickHouse: the order of their rows, and the files themselves. */
@Tag("slow")
class StoredRowsInClickHouseTest {
    private static final int ROWS = 60;

    @RegisterExtension
    static final ClickHouseServer CLICKHOUSE = new ClickHouseServer();

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void clickHouseSortsAlikeAndReadsTheMergedPart() throws IOException {
        for (int seed = 0; seed < 40; seed++) {
            compare(seed);
        }
    }

    private void compare(int seed) throws IOException {
        RandomBlocks random = new RandomBlocks(new Random(seed))
                .withBinaryStrings()
                .withOnly(StoredRowsInClickHouseTest::isReadAsItIs);
        DataType type = random.type(3);
        Producer node = cluster.node(1, 1);
        Producer clickHouse = CLICKHOUSE.in("default").with("allow_suspicious_low_cardinality_types", 1);
        String columns = " (k " + type + ", n UInt32)";
        node.run("DROP TABLE IF EXISTS t");
        node.run("CREATE TABLE t" + columns + " ENGINE = MergeTree ORDER BY k");
        clickHouse.run("CREATE OR REPLACE TABLE t" + columns + " ENGINE = Memory");
        clickHouse.run("CREATE OR REPLACE TABLE from_part AS t");
        for (int first = 0; first < 2 * ROWS; first += ROWS) {
            byte[] rows = rowBinaryOf(random.ofTypes(List.of(type), ROWS), first);
            SqlClient.checked(node.send("INSERT INTO t FORMAT RowBinary", rows));
            SqlClient.checked(clickHouse.send("INSERT INTO t FORMAT RowBinary", rows));
        }

        for (String direction : List.of("ASC", "DESC", "ASC NULLS FIRST", "DESC NULLS FIRST")) {
            String query = "SELECT n FROM t ORDER BY k " + direction + ", n";
            assertThat(node.run(query)).as("%s %s", type, direction).isEqualTo(clickHouse.run(query));
        }

        node.run("OPTIMIZE TABLE t FINAL");
        Path part = Path.of(node.run("SELECT path FROM system.parts WHERE database = '{db}' AND active"));
        SqlClient.checked(clickHouse.send("INSERT INTO from_part FORMAT Parquet", Files.readAllBytes(part)));
        String values = "SELECT hex(toString([k])) FROM %s ORDER BY n";
        assertThat(clickHouse.run(values.formatted("from_part")))
                .as("%s", type)
                .isEqualTo(clickHouse.run(values.formatted("t")));
    }

    /** ClickHouse takes the bare ticks of precisions 7 and 8 for seconds. */
    private static boolean isReadAsItIs(DataType type) {
        return RowSorter.canSortBy(type)
                && !(type instanceof DateTime64Type time && (time.precision() == 7 || time.precision() == 8));
    }

    private static byte[] rowBinaryOf(Block keys, int firstNumber) throws IOException {
        Block numbered = new Block(
                List.of(keys.fields().get(0), new Field("n", SimpleType.UINT32)),
                List.of(
                        keys.column(0),
                        new LongColumn(LongStream.range(firstNumber, firstNumber + ROWS)
                                .toArray())),
                ROWS);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        OutputFormat.named("RowBinary").write(BlockSource.of(numbered), bytes, StatementSettings.DEFAULTS);
        return bytes.toByteArray();
    }
}
