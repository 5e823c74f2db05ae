package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class MutationTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void coversQueuedRowsOrChangesNothingAndARetryBringsNoneBack() {
        Producer gateway = cluster.gateway();
        IdTable.createDeduplicating(gateway);
        gateway.inForeground().run(IdTable.insert("events", 0, 6));
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS events");
        gateway.run(IdTable.insert("events", 6, 12));
        Producer node = cluster.node(2, 1);

        assertThat(node.refusalOf("DELETE FROM events_local WHERE id >= 3")).hasMessageContaining("sends are stopped");
        assertThat(gateway.count("events")).isEqualTo(6);

        gateway.run("SYSTEM START DISTRIBUTED SENDS events");
        node.run("DELETE FROM events_local WHERE id >= 3");
        gateway.inForeground().run(IdTable.insert("events", 6, 12));
        IdTable.assertStoredOnce(cluster, 3);
    }

    @Test
    void aReplicaThatWasDownErasesTheOldPart() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.inForeground().run(IdTable.insert("events", 0, 6));
        cluster.node(1, 2).run("SYSTEM SYNC REPLICA events_local");
        Path old = Path.of(cluster.node(1, 2)
                .run("SELECT path FROM system.parts WHERE database = '{db}' AND active FORMAT TSVRaw"));
        cluster.local().node(1, 2).close();

        gateway.run("DELETE FROM events_local WHERE id >= 3");
        assertThat(old).exists();

        cluster.local().node(1, 2).start();
        await().until(() -> !Files.exists(old));
        IdTable.assertStoredOnce(cluster, 3);
    }

    @Test
    void aSubqueryIsAppliedOnlyWhereItHasSeenTheRows() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run(IdTable.insert("events", 0, 9));
        String allButTheLeast = " WHERE id NOT IN (SELECT id FROM events_local ORDER BY id LIMIT 2)";
        Producer node = cluster.node(1, 1);

        assertThat(node.refusalOf("DELETE FROM events_local ON CLUSTER my_cluster" + allButTheLeast)
                        .code())
                .isEqualTo(ErrorCode.NOT_IMPLEMENTED);
        node.run("DELETE FROM events_local" + allButTheLeast);
        assertThat(gateway.run("SELECT id FROM events ORDER BY id").lines())
                .containsExactly("0", "1", "2", "3", "4", "5", "7", "8");

        gateway.with("limit", 1).run("DELETE FROM events_local" + allButTheLeast);
        IdTable.assertStoredOnce(cluster, 2);
    }

    @Test
    void takesALargeSetAndRefusesALargerOneAndWhatIsNotTheSameEverywhere() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run(IdTable.insert("events", 0, 9));
        String hashes =
                "DELETE FROM events_local WHERE cityHash64(id) IN (SELECT cityHash64(number) FROM numbers(4, %d))";

        assertThat(gateway.refusalOf(hashes.formatted(120_000))).hasMessageContaining("must fit in 900 kB");
        assertThat(gateway.refusalOf("DELETE FROM events_local WHERE rand() % 2"))
                .hasMessageContaining("same result");
        assertThat(gateway.refusalOf("ALTER TABLE events DELETE WHERE 1")).hasMessageContaining(".events_local");
        gateway.run(hashes.formatted(100_000));

        IdTable.assertStoredOnce(cluster, 4);
    }
}
