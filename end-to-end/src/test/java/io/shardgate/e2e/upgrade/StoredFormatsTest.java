package io.shardgate.e2e.upgrade;

import static io.shardgate.e2e.fixture.Releases.contentsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.Releases;
import io.shardgate.io.DurableFiles;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens what each release stored: a gateway's folder, two nodes' and ZooKeeper's, in {@code src/test/releases}. Those
 * files never change. {@code -Drelease=NAME} adds one from the present code.
 */
class StoredFormatsTest {
    private static final String TABLES = """
            CREATE TABLE events_local (
                id UInt64, at DateTime DEFAULT now(), key UUID DEFAULT generateUUIDv4(), kind LowCardinality(String),
                price Nullable(Decimal(30, 2)), ratio Float32, tags Map(String, Array(Int8)), day Date32, ip IPv6)
              ENGINE = ReplicatedMergeTree PARTITION BY kind ORDER BY id;
            CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, default, events_local, id);
            CREATE MATERIALIZED VIEW kinds ENGINE = ReplicatedSummingMergeTree ORDER BY kind
              AS SELECT kind, count() AS rows FROM events_local GROUP BY kind;
            CREATE TABLE plain (id UInt64, name String) ENGINE = MergeTree ORDER BY id
              SETTINGS non_replicated_deduplication_window = 10;
            CREATE TABLE marked_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id
              SETTINGS replicated_deduplication_window = 0;
            CREATE TABLE marked AS marked_local ENGINE = Distributed(my_cluster, default, marked_local, id)""";

    /** One for each way in which a block ID is made. */
    private static final String AT_THE_GATEWAY = """
            SET distributed_foreground_insert = 1, deduplicate_blocks_in_dependent_materialized_views = 1;
            INSERT INTO events (id, kind, price, ratio, tags, day, ip) VALUES
              (1, 'a', 12345678901234567890.25, 0.5, {'k': [1, -2]}, '1950-02-03', '::1'),
              (2, 'é', NULL, -1, {}, '2200-01-01', '2001:db8::7');
            INSERT INTO events (id, kind) SETTINGS insert_deduplication_token = 'token' VALUES (3, 'a'), (4, 'a')""";

    private static final String AT_A_NODE =
            "INSERT INTO plain VALUES (2, 'two'), (1, 'a name of more than sixteen bytes')";

    @TempDir
    Path root;

    static List<Path> releases() throws IOException {
        return Releases.STOPPED.archives();
    }

    @ParameterizedTest
    @MethodSource("releases")
    void deliversItsQueuesAndKeepsItsRowsWindowsAndMarks(Path release) throws IOException {
        Releases.unpack(release, root);
        try (LocalCluster cluster = startAt(Releases.OPENED_AT)) {
            Producer gateway = Producer.of(cluster.gateway(), "default");
            Producer node = Producer.of(cluster.node(1, 1), "default");
            gateway.run("SYSTEM START DISTRIBUTED SENDS");
            await().ignoreExceptions().until(() -> gateway.count("events") == 6);

            gateway.run(AT_THE_GATEWAY);
            node.run(AT_A_NODE);
            gateway.run("ALTER TABLE marked_local ADD COLUMN note String; SYSTEM FLUSH DISTRIBUTED marked");

            assertThat(
                            gateway.run(
                                    "SELECT id, toDate(at), kind, price, ratio, tags, day, ip FROM events WHERE id < 3 ORDER BY id"))
                    .isEqualTo("""
                            1\t2026-01-01\ta\t12345678901234567890.25\t0.5\t{'k':[1,-2]}\t1950-02-03\t::1
                            2\t2026-01-01\té\t\\N\t-1\t{}\t2200-01-01\t2001:db8::7""");
            assertThat(gateway.run("SELECT count(), uniqExact(id), uniqExact(key) FROM events"))
                    .isEqualTo("6\t6\t6");
            assertThat(gateway.number("SELECT sum(rows) FROM kinds")).isEqualTo(6);
            assertThat(node.run("SELECT id FROM plain")).isEqualTo("1\n2");
            assertThat(gateway.run("SELECT * FROM marked ORDER BY id")).isEqualTo("0\t\n2\tparked");
        }
    }

    @Test
    void refusesANewerFormatAndLeavesItUntouched() throws IOException {
        Releases.unpack(releases().get(0), root);
        try (LocalCluster cluster = new LocalCluster(root, new LocalCluster.Shape(2, 1), 0, Map.of())) {
            cluster.zooKeeper().start();
            for (ClusterMember member : List.of(cluster.gateway(), cluster.node(1, 1))) {
                Path stamp = member.folder().resolve("stamp.json");
                Files.writeString(stamp, Files.readString(stamp).replace("\"format\":1", "\"format\":999"));
                Map<Path, String> before = contentsOf(member.folder());

                assertThatThrownBy(member::start).hasStackTraceContaining("version 999");
                assertThat(contentsOf(member.folder())).isEqualTo(before);
            }
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "release", matches = ".+", disabledReason = "Only to add a release's files")
    void addsARelease() throws IOException {
        Path delivered;
        byte[] records;
        try (LocalCluster cluster = startAt(Releases.WRITTEN_AT)) {
            Producer gateway = Producer.of(cluster.gateway(), "default");
            gateway.run(TABLES + ";" + AT_THE_GATEWAY + "; OPTIMIZE TABLE events_local");
            Producer.of(cluster.node(1, 1), "default").run(AT_A_NODE);
            gateway.run(
                    "SYSTEM STOP DISTRIBUTED SENDS; INSERT INTO marked VALUES (0); ALTER TABLE marked ADD COLUMN note String; INSERT INTO marked VALUES (2, 'parked')");
            delivered = DurableFiles.list(
                            Path.of(gateway.run("SELECT data_path FROM system.distribution_queue FORMAT TSVRaw")))
                    .get(0);
            records = Files.readAllBytes(delivered);
            gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED marked");
            gateway.run("INSERT INTO events (id, kind) VALUES (5, 'a'), (6, 'b')");
            await().until(() ->
                    cluster.zooKeeper().server().getZKDatabase().getNode("/shardgate/my_cluster/shards/1/log/0")
                            == null);
        }
        // As after a crash: the gateway sends these records again, and only the shard's mark knows them.
        Files.write(delivered, records);
        Files.delete(delivered.resolveSibling("to-any").resolve("cursor"));

        Releases.STOPPED.add(root, contentsOf(root));
    }

    private LocalCluster startAt(Instant time) throws IOException {
        return Releases.startAt(time, root, new LocalCluster.Shape(2, 1), 2);
    }
}
