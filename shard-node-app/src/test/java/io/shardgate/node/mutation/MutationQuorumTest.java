package io.shardgate.node.mutation;

import static io.shardgate.node.mutation.MutatingReplica.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.Deadline;
import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.ingest.TestInserts;
import io.shardgate.node.store.PartInventory;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A mutation leaves rows on as many replicas as their inserts asked for. */
class MutationQuorumTest {
    private static final Map<String, String> QUORUM = Map.of("insert_quorum", "2");

    @RegisterExtension
    final TestShard shard =
            new TestShard("CREATE TABLE t (k UInt32, n UInt32) ENGINE = ReplicatedMergeTree ORDER BY k");

    @Test
    void withoutAQuorumItWaitsForNoReplica() throws IOException {
        MutatingReplica a = withTwoRows(Map.of());
        a.replica.peer().setAlive(false);

        a.mutate("DELETE WHERE k = 1");

        assertThat(a.rows()).containsExactly("2 2");
    }

    @Test
    void itWaitsForAReplicaThatIsDownAlsoUnderALeaderThatLoadedASnapshot() throws IOException {
        MutatingReplica a = withTwoRows(QUORUM);
        a.replica.log().compact(a.store().stateMachine().snapshot());
        MutatingReplica b = new MutatingReplica(shard, "b");
        b.replica.fetchFrom(a.replica);
        b.replica.peer().setAlive(false);

        b.begin("m", "DELETE WHERE k = 1");
        assertFails(b, "insert_quorum = 2, and only 1 of the shard's replicas can be reached");

        b.replica.peer().setAlive(true);
        assertEndsWith(b, "2 2");
    }

    @Test
    void itWaitsUntilAReplicaThatTakesNoPartIsDropped() throws IOException {
        MutatingReplica a = withTwoRows(QUORUM);
        a.replica.peer().failPushes();

        a.begin("m", "DELETE WHERE k = 1");
        assertFails(a, "took a rewritten part");
        assertThat(a.remainingFiles()).isEqualTo(a.activeFiles());

        a.replica.peer().unregister();
        assertEndsWith(a, "2 2");
    }

    @Test
    void itWaitsForAMergedPartThatItDoesNotChange() throws IOException {
        MutatingReplica a = withTwoRows(QUORUM);
        TestInserts.insert(a.replica, "t", QUORUM, row(3, 3));
        a.replica.peer().holds(PartInventory.of(a.store()));
        a.optimize();

        a.begin("m", "DELETE WHERE k = 9");
        assertFails(a, "can show all its parts");

        a.replica.peer().holds(PartInventory.of(a.store()));
        assertEndsWith(a, "1 1", "2 2", "3 3");
    }

    @Test
    void onlyTheTableOfAQuorumInsertGetsItsQuorum() {
        shard.alter("CREATE TABLE other AS t");
        MutatingReplica a = withTwoRows(Map.of());

        TestInserts.insert(a.replica, "other", QUORUM, row(1, 1));
        assertThat(quorumOf(a)).isEqualTo(1);
        TestInserts.insert(a.replica, "t", QUORUM, row(3, 3));
        assertThat(quorumOf(a)).isEqualTo(2);
    }

    private MutatingReplica withTwoRows(Map<String, String> settings) {
        MutatingReplica a = new MutatingReplica(shard, "a");
        a.store().upgradeIfDue();
        TestInserts.insert(a.replica, "t", settings, row(1, 1), row(2, 2));
        return a;
    }

    private static int quorumOf(MutatingReplica replica) {
        return replica.state(table -> table.mutations().quorum());
    }

    private static void assertFails(MutatingReplica leader, String reason) throws IOException {
        for (int turn = 0; turn < 5; turn++) {
            leader.step();
            Deadline.sleep(Duration.ofMinutes(1));
        }
        assertThat(leader.state(table -> table.mutations().current())
                        .orElseThrow()
                        .failure()
                        .reason())
                .contains(reason);
        assertThat(leader.rows()).contains("1 1");
    }

    private static void assertEndsWith(MutatingReplica leader, String... rows) throws IOException {
        leader.finish();
        assertThat(leader.rows()).containsExactly(rows);
    }
}
