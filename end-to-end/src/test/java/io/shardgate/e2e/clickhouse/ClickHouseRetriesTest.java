package io.shardgate.e2e.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A retry is dropped and a reload is stored, whatever has been done directly in ClickHouse in between. */
@Tag("slow")
class ClickHouseRetriesTest {
    private static final String ROWS = "INSERT INTO t VALUES (1, 10), (2, 20)";

    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    /** Creates the table {@code t}, all of whose rows go to the first shard. */
    private void create(String columns, String engine) {
        cluster.onEachServer("CREATE TABLE t_local (" + columns + ") ENGINE = " + engine);
        cluster.onEachServer("CREATE TABLE t AS t_local ENGINE = Distributed(my_cluster, {db}, t_local, x * 3)");
    }

    private void createPartitioned(String engine) {
        create("p UInt8, x UInt32", mergeTree(engine, "p"));
    }

    private static String mergeTree(String engine, String partitionKey) {
        return engine + " PARTITION BY " + partitionKey + " ORDER BY x SETTINGS " + ClickHouseCluster.WINDOW;
    }

    private Producer gateway() {
        return cluster.gateway().inForeground();
    }

    private void direct(String... statements) {
        Arrays.stream(statements).forEach(cluster.shard(1)::run);
    }

    /** Sends the insert twice, and returns the table's values. */
    private String afterTwice(String insert) {
        gateway().run(insert);
        gateway().run(insert);
        return valuesOf("t_local");
    }

    private String partitionOf(int x) {
        return cluster.shard(1).run("SELECT _partition_id FROM t_local WHERE x = " + x);
    }

    private String valuesOf(String table) {
        return cluster.shard(1).run("SELECT arraySort(groupArray(x)) FROM " + table);
    }

    @Test
    void keepsTheBadRowsOfAnInsertAndItsRetryOnce() {
        createPartitioned("MergeTree");
        String insert = "INSERT INTO t SETTINGS input_format_allow_errors_num = 1 FORMAT CSV 1,10\n2,twenty";

        assertThat(afterTwice(insert)).isEqualTo("[10]");
        assertThat(gateway()
                        .get("/api/v1/skipped?database={db}&table=t")
                        .get("entries")
                        .findValuesAsString("id"))
                .map(id ->
                        gateway().call("GET", "/api/v1/skipped/" + id + "/rows").body())
                .containsExactly("2,twenty\n");
    }

    @Test
    void storesAReloadAfterEachKindOfDrop() {
        createPartitioned("MergeTree");
        assertThat(afterTwice(ROWS)).isEqualTo("[10,20]");

        direct(
                "TRUNCATE TABLE t_local",
                "INSERT INTO t_local VALUES (1, 1), (2, 2)",
                "INSERT INTO t_local VALUES (1, 3)");
        direct("OPTIMIZE TABLE t_local FINAL");
        assertThat(afterTwice(ROWS)).isEqualTo("[1,2,3,10,20]");

        direct(
                "OPTIMIZE TABLE t_local FINAL",
                "ALTER TABLE t_local DROP PARTITION 1",
                "INSERT INTO t_local VALUES (1, 4)");
        assertThat(afterTwice(ROWS)).isEqualTo("[2,4,10,20]");

        direct("ALTER TABLE t_local DROP PARTITION 2");
        assertThat(afterTwice(ROWS)).isEqualTo("[4,10,20]");

        direct(
                "DROP TABLE t_local SYNC",
                "CREATE TABLE t_local (p UInt8, x UInt32) ENGINE = " + mergeTree("MergeTree", "p"));
        direct("INSERT INTO t_local VALUES (1, 5), (2, 6)");
        assertThat(afterTwice(ROWS)).isEqualTo("[5,6,10,20]");
    }

    @Test
    void neverTakesAReloadAfterDropPartForARetry() {
        createPartitioned("MergeTree");
        String row = "INSERT INTO t VALUES (1, 10)";
        direct("SYSTEM STOP MERGES t_local", "INSERT INTO t_local VALUES (1, 1)");
        gateway().run(row);
        dropPartOf(10);
        assertThat(afterTwice(row)).isEqualTo("[1,10]");

        dropPartOf(10);
        direct("INSERT INTO t_local VALUES (1, 2)", "SYSTEM START MERGES t_local", "OPTIMIZE TABLE t_local FINAL");
        assertThat(gateway().refusalOf(row)).hasMessageContaining("it lacks them although its parts show no drop");
    }

    private void dropPartOf(int x) {
        String part = cluster.shard(1).run("SELECT _part FROM t_local WHERE x = " + x);
        direct("ALTER TABLE t_local DROP PART '" + part + "'");
    }

    @Test
    void dropsARetryOfRowsThatADeleteOrATtlHasRemoved() {
        createPartitioned("MergeTree");
        String rows = "INSERT INTO t VALUES (1, 10), (1, 20), (1, 30)";
        gateway().run(rows);
        direct("ALTER TABLE t_local DELETE WHERE x = 10 SETTINGS mutations_sync = 1");
        direct("ALTER TABLE t_local MODIFY TTL toDate(p) DELETE WHERE x = 20 SETTINGS mutations_sync = 1");
        assertThat(afterTwice(rows)).isEqualTo("[30]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"(s, toYYYYMM(day))", "tuple(p, s)", "(p + 1) * (p + 2)"})
    void asksClickHouseForTheRowsPartitions(String key) {
        create(
                "p UInt8, x UInt32, s LowCardinality(String) DEFAULT hex(MD4(toString(p))), day Date MATERIALIZED toDate(p * 40)",
                mergeTree("MergeTree", key));
        String rows = "INSERT INTO t FORMAT JSONEachRow {\"p\":1,\"x\":10} {\"p\":2,\"x\":20,\"s\":\"it's\"}";
        assertThat(afterTwice(rows)).isEqualTo("[10,20]");
        direct("ALTER TABLE t_local DROP PARTITION ID '" + partitionOf(10) + "'");
        assertThat(afterTwice(rows)).isEqualTo("[10,20]");
    }

    @Test
    void looksForTheRowsWhereARestartMayHaveReusedTheirBlockNumbers() {
        createPartitioned("MergeTree");
        cluster.onEachServer("CREATE TABLE sums (p UInt8, x UInt32) ENGINE = SummingMergeTree ORDER BY p SETTINGS "
                + ClickHouseCluster.WINDOW);
        cluster.onEachServer("CREATE TABLE kept (x UInt32) ENGINE = " + mergeTree("MergeTree", "tuple()"));
        Producer toFirstShard = gateway().with("insert_shard_id", 1);
        cluster.onEachServer("CREATE TABLE all_sums AS sums ENGINE = Distributed(my_cluster, {db}, sums, p)");
        cluster.onEachServer("CREATE TABLE all_kept AS kept ENGINE = Distributed(my_cluster, {db}, kept, x)");
        gateway().run(ROWS);
        toFirstShard.run("INSERT INTO all_sums VALUES (1, 10)");
        toFirstShard.run("INSERT INTO all_kept VALUES (10)");
        direct("TRUNCATE TABLE t_local");
        cluster.server(1).kill();
        cluster.server(1).start();
        direct(
                "INSERT INTO t_local VALUES (1, 1), (2, 2)",
                "INSERT INTO sums VALUES (1, 1)",
                "INSERT INTO kept VALUES (1)");
        direct("OPTIMIZE TABLE t_local FINAL", "OPTIMIZE TABLE sums FINAL", "OPTIMIZE TABLE kept FINAL");

        assertThat(afterTwice(ROWS)).isEqualTo("[1,2,10,20]");
        toFirstShard.run("INSERT INTO all_kept VALUES (10)");
        assertThat(valuesOf("kept")).isEqualTo("[1,10]");
        assertThat(toFirstShard.refusalOf("INSERT INTO all_sums VALUES (1, 10)"))
                .hasMessageContaining("its parts do not show whether it has been emptied");
        assertThat(valuesOf("sums")).isEqualTo("[11]");
    }

    @Test
    void storesOnlyTheDroppedPartitionOfALargeBlock() {
        createPartitioned("MergeTree");
        byte[] rows = IntStream.range(0, 150_000)
                .mapToObj(x -> x % 2 + "," + x + "\n")
                .collect(joining())
                .getBytes(UTF_8);
        gateway().insert("t", "CSV", rows);
        direct("ALTER TABLE t_local DROP PARTITION 1");
        gateway().insert("t", "CSV", rows);
        assertThat(cluster.shard(1).run("SELECT count(), uniqExact(x) FROM t_local"))
                .isEqualTo("150000\t150000");
    }

    @Test
    void looksForTheRowsIfTheirPartitionsComeFromTheClock() {
        create(
                "x UInt32, f Nullable(Float64), tags Map(String, Array(Int8)), at DateTime64(6) DEFAULT now64(6)",
                mergeTree("MergeTree", "(x, toUnixTimestamp64Micro(at))"));
        Producer producer = gateway().withToken("t");
        String rows = "INSERT INTO t (x, f, tags) VALUES (10, nan, {'a': [1]}), (20, NULL, {})";
        // Its partition is in the footprint of the batch that follows, but holds none of that batch's rows.
        direct("INSERT INTO t_local (x) VALUES (1)");
        producer.run(rows);
        producer.run(rows);
        direct("ALTER TABLE t_local DROP PARTITION ID '" + partitionOf(1) + "'");
        producer.run(rows);
        assertThat(valuesOf("t_local")).isEqualTo("[10,20]");
        direct("ALTER TABLE t_local DROP PARTITION ID '" + partitionOf(10) + "'");
        assertThat(producer.refusalOf(rows)).hasMessageContaining("it has 1 of 2 rows");
    }

    @Test
    void judgesANullTableByTheTargetsOfItsViews() {
        create("p UInt8, x UInt32", "Null");
        cluster.onEachServer("CREATE TABLE target (p UInt8, x UInt32) ENGINE = " + mergeTree("MergeTree", "p"));
        cluster.onEachServer("CREATE MATERIALIZED VIEW copy TO target AS SELECT p, x FROM t_local");
        Producer producer = gateway().with("deduplicate_blocks_in_dependent_materialized_views", 1);
        cluster.gatewayMember().bean(ClickHouseCatalog.class).refresh();
        producer.run(ROWS);
        producer.run(ROWS);
        assertThat(valuesOf("target")).isEqualTo("[10,20]");
        direct("TRUNCATE TABLE target");
        producer.run(ROWS);
        assertThat(valuesOf("target")).isEqualTo("[10,20]");
        direct("ALTER TABLE target DROP PARTITION 1");
        assertThat(producer.refusalOf(ROWS)).hasMessageContaining("lost some of the partitions");
    }

    @Test
    void catchesARetryThroughAnotherGatewayAndSaysSoInTheReceipt() throws IOException {
        createPartitioned("MergeTree");
        String zooKeeper = cluster.zooKeeper().address();
        List<Producer> gateways = Stream.of("one", "two")
                .map(name -> cluster.newGateway(name)
                        .with("shardgate.zookeeper.connect", zooKeeper)
                        .start())
                .map(member -> Producer.of(member, cluster.database()).inForeground())
                .toList();
        String row = "{\"p\":1,\"x\":10}";
        assertThat(Stream.of(
                                gateways.get(0).withToken("a").postRows("t", row),
                                gateways.get(1).withToken("a").postRows("t", row),
                                gateways.get(1).withToken("a").postRows("t", "{\"p\":1,\"x\":11}"))
                        .map(response -> Producer.json(response).path("state").asString()))
                .containsExactly("stored", "duplicate", "conflict");
        assertThat(gateways.get(0).postRows("t", row, "key").statusCode()).isEqualTo(200);
        assertThat(gateways.get(1).postRows("t", "{\"p\":2,\"x\":12}", "key").statusCode())
                .isEqualTo(422);
        assertThat(valuesOf("t_local")).isEqualTo("[10,10]");
    }
}
