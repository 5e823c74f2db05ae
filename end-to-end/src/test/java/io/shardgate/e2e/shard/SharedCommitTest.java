package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.ClusterView;
import io.shardgate.e2e.fixture.Concurrently;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.ClusterMember;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Inserts that share a commit fare as they would alone. */
@Tag("slow")
class SharedCommitTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void failsOnlyTheInsertThatMakesAViewFail() {
        Producer node = cluster.node(1, 1).with("async_insert", 1);
        IdTable.create(node);
        node.run("CREATE MATERIALIZED VIEW shares ENGINE = ReplicatedMergeTree ORDER BY id"
                + " AS SELECT id, intDiv(100, id) AS share FROM events_local");

        List<HttpResponse<String>> replies =
                Concurrently.run(10, id -> node.send(IdTable.insert("events_local", id, id + 1)));

        assertThat(replies.get(0).body()).contains("shares", "Division by zero");
        assertThat(replies.subList(1, 10)).allMatch(reply -> reply.statusCode() == 200);
        assertThat(IdTable.idsAt(node)).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
        assertThat(node.count("shares")).isEqualTo(9);
    }

    @Test
    void parksOnlyThePieceOfABatchThatMakesAViewFail() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run("CREATE MATERIALIZED VIEW shares ENGINE = ReplicatedMergeTree ORDER BY id"
                + " AS SELECT id, intDiv(100, id) AS share FROM events_local; SYSTEM STOP DISTRIBUTED SENDS events");
        for (int id : new int[] {3, 6, 9, 12, 0, 15, 18, 21, 24, 27}) {
            gateway.run(IdTable.insert("events", id, id + 1));
        }

        assertThat(gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED events")).hasMessageContaining("Division by zero");
        assertThat(
                        gateway.run(
                                "SELECT table, rows FROM system.parts WHERE database = '{db}' AND replica = 's1r1' ORDER BY table"))
                .isEqualTo("events_local\t9\nshares\t9");

        gateway.run("DROP VIEW shares; SYSTEM START DISTRIBUTED SENDS events");
        IdTable.awaitDrained(gateway);
        assertThat(gateway.count("events")).isEqualTo(10);
    }

    @Test
    void failsOnlyTheInsertsWhosePartCannotBeWritten() throws IOException {
        Producer node = cluster.node(1, 1).with("async_insert", 1);
        IdTable.create(node);
        node.run("CREATE TABLE blocked AS events_local");
        Path obstacle = blockFolder(1, "blocked");

        List<HttpResponse<String>> replies =
                Concurrently.run(10, id -> node.send(IdTable.insert(id < 5 ? "blocked" : "events_local", id, id + 1)));
        Files.delete(obstacle);

        assertThat(replies.subList(0, 5)).allMatch(reply -> reply.statusCode() == 503);
        assertThat(IdTable.idsAt(node)).containsExactly(5L, 6L, 7L, 8L, 9L);
    }

    @Test
    void stillCopiesThePartsThatCanBeWrittenToTheirQuorum() throws IOException {
        Producer node = cluster.node(1, 1).with("async_insert", 1);
        IdTable.create(node);
        node.run("CREATE TABLE blocked AS events_local");
        List<Path> obstacles = List.of(blockFolder(1, "blocked"), blockFolder(2, "events_local"));

        List<HttpResponse<String>> replies = Concurrently.run(
                10,
                id -> node.with("insert_quorum", 2)
                        .send(IdTable.insert(id < 5 ? "blocked" : "events_local", id, id + 1)));
        for (Path obstacle : obstacles) {
            Files.delete(obstacle);
        }

        assertThat(replies).allMatch(reply -> reply.statusCode() == 503);
    }

    @Test
    void catchesARetryHoweverItIsRegroupedAlsoInViews() {
        Producer gateway = cluster.gateway()
                .with("async_insert", 1)
                .with("async_insert_deduplicate", 1)
                .with("deduplicate_blocks_in_dependent_materialized_views", 1)
                .with("throw_if_deduplication_in_dependent_materialized_views_enabled_with_async_insert", 0);
        IdTable.create(gateway);
        gateway.run("CREATE MATERIALIZED VIEW sizes ENGINE = ReplicatedMergeTree ORDER BY parity"
                + " AS SELECT id % 2 AS parity, count() AS rows FROM events_local GROUP BY parity;"
                + "SYSTEM STOP DISTRIBUTED SENDS events");

        for (int[] batch : new int[][] {{0, 1, 2}, {3, 1}, {2}, {0, 4, 3}}) {
            Arrays.stream(batch).forEach(number -> gateway.run(IdTable.insert("events", 6L * number, 6L * number + 6)));
            gateway.run("SYSTEM FLUSH DISTRIBUTED events");
        }

        IdTable.assertStoredOnce(cluster, 30);
        assertThat(gateway.run("SELECT count(), sum(rows) FROM sizes")).isEqualTo("30\t30");
        assertThat(cluster.node(1, 1)
                        .number("SELECT count() FROM system.parts WHERE database = '{db}' AND table = 'events_local'"))
                .isEqualTo(3);
    }

    @Test
    void letsReplicasRaceForTheSameBlocks() {
        IdTable.createDeduplicating(cluster.gateway());

        Concurrently.run(
                8,
                writer -> IntStream.range(0, 20)
                        .mapToObj(id -> cluster.node(1, 1 + writer % 2).run(IdTable.insert("events_local", id, id + 1)))
                        .toList());

        assertThat(IdTable.idsAt(cluster.node(1, 1)))
                .hasSize(20)
                .doesNotHaveDuplicates()
                .isEqualTo(IdTable.idsAt(cluster.node(1, 2)));
    }

    @Test
    void parksAPieceOnWhichAViewPassesItsLimit() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run("CREATE MATERIALIZED VIEW huge ENGINE = ReplicatedMergeTree ORDER BY id"
                + " AS SELECT id, repeat('0123456789', id) AS text FROM events_local;"
                + IdTable.insert("events", 999_000, 999_060) + "; INSERT INTO events VALUES (3)");

        await().until(() ->
                IdTable.queued(gateway, 1, "parked_files, data_files").equals("1\t1"));
        assertThat(gateway.run("SELECT id FROM events")).isEqualTo("3");
        gateway.run("DROP VIEW huge");
        IdTable.awaitDrained(gateway);
    }

    /** Gives the name of a table's folder to a file, on a replica of the first shard. */
    private Path blockFolder(int replica, String table) throws IOException {
        ClusterMember member = cluster.local().node(1, replica);
        UUID id = member.bean(ClusterView.class)
                .schema()
                .table(new TableName(cluster.database(), table))
                .id();
        return Files.createFile(member.folder().resolve("parts/replicated/" + id));
    }
}
