package io.shardgate.e2e.types;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.testkit.RandomBlocks;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random rows of random nested types go through every format, the queue, the replicas and a merge, and come back. */
class NestedTypesTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("tables", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void rowsComeBackAsTheyWereSent(long seed) {
        RandomTable table = new RandomTable(new RandomBlocks(new Random(seed)).withBinaryStrings());
        String key = table.keyColumns().findFirst().orElse("id");
        Producer gateway = cluster.gateway().with(RandomTable.SETTINGS).with("input_format_allow_invalid_utf8", 1);
        gateway.run("CREATE TABLE local %s ENGINE = ReplicatedMergeTree ORDER BY %s SETTINGS allow_nullable_key = 1"
                .formatted(table.definitions(), key));
        gateway.run("CREATE TABLE events AS local ENGINE = Distributed(default, {db}, local, id)");

        List<Block> sent = new ArrayList<>();
        for (String format : RandomTable.FORMATS) {
            Block rows = table.nextRows(12);
            sent.add(rows);
            gateway.insert("events", format, RandomTable.write(format, rows));
            // The halves arrive in different batches, so that there are parts to merge.
            if (sent.size() == RandomTable.FORMATS.size() / 2) {
                gateway.run("SYSTEM FLUSH DISTRIBUTED events");
            }
        }
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");
        gateway.run("OPTIMIZE TABLE local FINAL");

        assertThat(cluster.node(1, 1).count("system.parts WHERE database = '{db}' AND active"))
                .isOne();
        assertThat(gateway.runForBytes("SELECT * FROM events ORDER BY id FORMAT RowBinary"))
                .as(table.definitions())
                .isEqualTo(new String(RandomTable.write("RowBinary", Block.concat(sent)), ISO_8859_1));
    }
}
