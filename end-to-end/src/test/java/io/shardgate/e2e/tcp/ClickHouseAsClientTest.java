package io.shardgate.e2e.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.ClickHouseCrashHandler;
import io.shardgate.e2e.fixture.ClickHouseProcess;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A ClickHouse server that has the gateway as its shard, through {@code remote()} and through a Distributed table. */
@Tag("slow")
class ClickHouseAsClientTest {
    private static final String TYPES = """
            Int8; Int16; Int32; Int64; Int128; Int256; UInt8; UInt16; UInt32; UInt64; UInt128; UInt256; Float32; Float64
            Decimal(9, 2); Decimal(18, 4); Decimal(38, 10); Decimal(76, 20); Bool; String; FixedString(3); Date; Date32
            DateTime; DateTime('Asia/Tokyo'); DateTime64(3); DateTime64(6, 'Asia/Tokyo'); UUID; IPv4; IPv6
            Enum8('a' = -1, 'b' = 2); Enum16('a' = -1, 'b' = 300); Array(Array(Nullable(Int32))); Map(String, Array(UInt8))
            Tuple(UInt8, String); Tuple(lat Float64, name String); Array(Tuple(a UInt8, b String)); Nullable(String)
            LowCardinality(String); LowCardinality(Nullable(String)); Map(LowCardinality(String), UInt8)
            """;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private ClickHouseProcess server;
    private Producer clickHouse;
    private Producer gateway;

    @RegisterExtension
    final ClickHouseCrashHandler crashes = () -> Stream.ofNullable(server).toList();

    @BeforeEach
    void startClickHouse(@TempDir Path folder) throws IOException {
        gateway = cluster.gateway();
        server = ClickHouseProcess.startAlone(
                folder,
                "<shardgate><shard><replica><host>127.0.0.1</host><port>%d</port></replica></shard></shardgate>"
                        .formatted(cluster.local().gateway().tcpPort()));
        clickHouse = server.in("default");
    }

    @AfterEach
    void stopClickHouse() throws IOException {
        if (server != null) {
            server.close();
        }
    }

    @Test
    void remoteInsertsAndReadsEveryType() {
        StringJoiner columns = new StringJoiner(", ");
        List<String> types = List.of(TYPES.split("; |\n"));
        types.forEach(type -> columns.add("c" + types.indexOf(type) + " " + type));
        clickHouse.run(("CREATE TABLE source ENGINE = Memory AS SELECT rowNumberInAllBlocks() AS id, *"
                        + " FROM generateRandom($$%s$$, 1, 5, 3) LIMIT 300")
                .formatted(columns));
        createTables("events", "id UInt64, " + columns);

        // Unless it is sure of a query's order, ClickHouse tells its shard not to deduplicate.
        for (int attempt = 0; attempt < 2; attempt++) {
            clickHouse
                    .with("deduplicate_insert_select", "enable_even_for_bad_queries")
                    .run("INSERT INTO FUNCTION " + remote("events") + " SELECT * FROM source ORDER BY id");
        }
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");

        assertThat(gateway.count("events")).isEqualTo(300);
        // Text is compared, because the random floats include NaNs, whose bits are not kept.
        String all = "SELECT * FROM %s ORDER BY id";
        String sent = clickHouse.runForBytes(all.formatted("source"));
        assertThat(gateway.runForBytes(all.formatted("events"))).isEqualTo(sent);
        assertThat(clickHouse.runForBytes(all.formatted(remote("events")))).isEqualTo(sent);
        String totals = "SELECT c18, count(), max(c2) FROM %s WHERE id > 9 GROUP BY c18 ORDER BY c18";
        assertThat(clickHouse.run(totals.formatted(remote("events"))))
                .isEqualTo(clickHouse.run(totals.formatted("source")));
        assertThat(clickHouse.refusalOf("SELECT c0 FROM " + remote("missing")).message())
                .contains("Code: " + ErrorCode.UNKNOWN_TABLE.number());

        createTables(
                "others",
                "id UInt64, attrs JSON, n Nested(a UInt8, b String), hits SimpleAggregateFunction(sum, UInt64)");
        clickHouse.run("INSERT INTO FUNCTION " + remote("others") + " SELECT 1, '{\"k\": \"v\"}', [1], ['x'], 5");
        gateway.run("SYSTEM FLUSH DISTRIBUTED others");
        assertThat(clickHouse
                        .with("output_format_native_write_json_as_string", 1)
                        .run("SELECT attrs, n.a, n.b, hits FROM " + remote("others")))
                .isEqualTo("{\"k\":\"v\"}\t[1]\t['x']\t5");

        createTables("states", "id UInt64, mean AggregateFunction(avg, UInt64)");
        String state = "INSERT INTO FUNCTION " + remote("states") + " SELECT 1, avgState(number) FROM numbers(4)";
        assertThat(clickHouse.refusalOf(state).message()).contains("states are not in ClickHouse's form");
    }

    @Test
    void aDistributedTableDeliversItsRowsAndAResendIsStoredOnce() throws IOException {
        IdTable.createDeduplicating(gateway);
        String table =
                "CREATE TABLE %s (id UInt64) ENGINE = Distributed(shardgate, " + cluster.database() + ", events)";
        clickHouse.run(table.formatted("events"));
        clickHouse.run(table.formatted("batching") + " SETTINGS background_insert_batch = 1");

        clickHouse.run(IdTable.insert("events", 0, 10));
        await().until(() -> gateway.count("events") == 10);

        for (int attempt = 0; attempt < 2; attempt++) {
            clickHouse.inForeground().run(IdTable.insert("events", 10, 20));
        }
        assertThat(gateway.count("events")).isEqualTo(20);

        clickHouse.run("SYSTEM STOP DISTRIBUTED SENDS batching");
        clickHouse.run(IdTable.insert("batching", 20, 25));
        clickHouse.run(IdTable.insert("batching", 25, 30));
        clickHouse.run("SYSTEM FLUSH DISTRIBUTED batching");

        clickHouse.run("SYSTEM STOP DISTRIBUTED SENDS events");
        clickHouse.run(IdTable.insert("events", 30, 40));
        sendQueueTwice();

        gateway.run("SYSTEM FLUSH DISTRIBUTED events");
        IdTable.assertStoredOnce(cluster, 40);
        assertThat(clickHouse.count("events")).isEqualTo(40);

        String ofTwoShards = "SELECT count() FROM remote('127.0.0.1:%1$d,127.0.0.1:%1$d', %2$s, events)"
                .formatted(cluster.local().gateway().tcpPort(), cluster.database());
        assertThat(clickHouse.refusalOf(ofTwoShards).message()).contains("asks for a partial result");
        assertThat(clickHouse.with("distributed_group_by_no_merge", 1).run(ofTwoShards))
                .isEqualTo("40\n40");
    }

    /** Puts the queue's file back after its send, as if the server had crashed before it could delete it. */
    private void sendQueueTwice() throws IOException {
        Path queue = Path.of(clickHouse.run("SELECT data_path FROM system.distribution_queue WHERE table = 'events'"));
        Path file;
        try (var files = Files.list(queue)) {
            file = files.filter(Files::isRegularFile).findAny().orElseThrow();
        }
        byte[] content = Files.readAllBytes(file);
        clickHouse.run("SYSTEM FLUSH DISTRIBUTED events");
        clickHouse.run("DETACH TABLE events SYNC");
        assertThat(file).doesNotExist();

        Files.write(file, content);
        clickHouse.run("ATTACH TABLE events");
        clickHouse.run("SYSTEM FLUSH DISTRIBUTED events");
        assertThat(file).doesNotExist();
        assertThat(clickHouse.number("SELECT sum(broken_data_files) FROM system.distribution_queue"))
                .isZero();
    }

    private void createTables(String name, String columns) {
        gateway.run("""
                CREATE TABLE %1$s_local (%2$s) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE %1$s AS %1$s_local ENGINE = Distributed(my_cluster, {db}, %1$s_local, id)
                """.formatted(name, columns));
    }

    private String remote(String table) {
        return "remote('127.0.0.1:%d', %s, %s)"
                .formatted(cluster.local().gateway().tcpPort(), cluster.database(), table);
    }
}
