package io.shardgate.e2e.types;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.shardgate.e2e.fixture.ClickHouseServer;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.DateTime64Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Gives the same random rows of random nested types to ClickHouse 26.7 and to Shardgate, and compares the two. */
@Tag("slow")
class ClickHouseComparisonTest {
    @RegisterExtension
    static final ClickHouseServer SERVER = new ClickHouseServer();

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("tables", 8));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void bothWriteTheSameBytesAndShardgateReadsClickHouses(long seed) {
        RandomTable table = new RandomTable(new RandomBlocks(new Random(seed)));
        Producer theirs = SERVER.in("default").with(RandomTable.SETTINGS);
        Producer ours = cluster.node(1, 1).with(RandomTable.SETTINGS);
        byte[] rows = RandomTable.write("RowBinary", table.nextRows(20));
        for (Producer server : List.of(theirs, ours)) {
            server.run("CREATE OR REPLACE TABLE t " + table.definitions() + " ENGINE = MergeTree ORDER BY id");
            server.insert("t", "RowBinary", rows);
        }
        ours.run("CREATE TABLE copy AS t");

        assertSoftly(softly -> {
            for (String format : RandomTable.FORMATS) {
                String select = "SELECT * FROM t ORDER BY id FORMAT " + format;
                String written = theirs.runForBytes(select);
                softly.assertThat(ours.runForBytes(select))
                        .as("%s of %s", format, table.definitions())
                        .isEqualTo(written);

                ours.run("TRUNCATE copy");
                ours.insert("copy", format, written.getBytes(ISO_8859_1));
                softly.assertThat(ours.runForBytes("SELECT * FROM copy ORDER BY id FORMAT RowBinary"))
                        .as("%s from ClickHouse's %s", table.definitions(), format)
                        .isEqualTo(new String(rows, ISO_8859_1));
            }
        });
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachReadsTheOthersParquet(long seed) {
        // With 7 or 8 digits, a random time may be later than Parquet's nanoseconds go.
        RandomTable table = new RandomTable(new RandomBlocks(new Random(seed))
                .withOnly(type ->
                        !(type instanceof DateTime64Type time && List.of(7, 8).contains(time.precision()))));
        List<Producer> servers = List.of(
                SERVER.in("default").with(RandomTable.SETTINGS),
                cluster.node(1, 1).with(RandomTable.SETTINGS));
        byte[] rows = RandomTable.write("RowBinary", table.nextRows(40));
        List<byte[]> files = new ArrayList<>();
        for (Producer server : servers) {
            server.run("CREATE OR REPLACE TABLE t " + table.definitions() + " ENGINE = MergeTree ORDER BY id");
            server.insert("t", "RowBinary", rows);
            files.add(server.runForBytes("SELECT * FROM t FORMAT Parquet").getBytes(ISO_8859_1));
            server.run("TRUNCATE t");
        }

        for (int i = 0; i < servers.size(); i++) {
            servers.get(i).insert("t", "Parquet", files.get(1 - i));
            assertThat(servers.get(i).runForBytes("SELECT * FROM t ORDER BY id FORMAT RowBinary"))
                    .as("%s in %s", table.definitions(), i == 0 ? "ClickHouse" : "Shardgate")
                    .isEqualTo(new String(rows, ISO_8859_1));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void bothPickTheSameShardsAndOrder(long seed) {
        RandomTable table = new RandomTable(new RandomBlocks(new Random(seed)).withBinaryStrings());
        Producer theirs = SERVER.in("default").with(RandomTable.SETTINGS).inForeground();
        Producer ours = cluster.gateway().with(RandomTable.SETTINGS).inForeground();
        String columns = table.keyColumns().collect(joining(", "));
        String key = "ifNull(%s(%s), 0)"
                .formatted(
                        List.of("cityHash64", "sipHash64", "murmurHash3_64", "xxHash64")
                                .get((int) seed % 4),
                        columns);
        for (int shard = 1; shard <= TestCluster.SHARDS; shard++) {
            theirs.run("CREATE OR REPLACE TABLE shard%d.local %s ENGINE = MergeTree ORDER BY id"
                    .formatted(shard, table.definitions()));
        }
        theirs.run("CREATE OR REPLACE TABLE events AS shard1.local ENGINE = Distributed(my_cluster, '', local, " + key
                + ")");
        ours.run("CREATE TABLE local " + table.definitions() + " ENGINE = ReplicatedMergeTree ORDER BY id");
        ours.run("CREATE TABLE events AS local ENGINE = Distributed(my_cluster, {db}, local, " + key + ")");
        byte[] rows = RandomTable.write("RowBinary", table.nextRows(60));
        theirs.insert("events", "RowBinary", rows);
        ours.insert("events", "RowBinary", rows);

        assertSoftly(softly -> table.keyColumns().forEach(column -> {
            String select = "SELECT id, _shard_num FROM events ORDER BY " + column + ", id";
            softly.assertThat(ours.run(select))
                    .as("%s by %s in %s", select, key, table.definitions())
                    .isEqualTo(theirs.run(select));
        }));
    }
}
