package io.shardgate.node.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableState;
import io.shardgate.schema.DedupWindowKind;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What each statement does when nothing fails. The results and codes are those of ClickHouse 26.7. */
class PartitionStatementsTest {
    private static final String COLUMNS = " (p UInt8, k UInt8) ENGINE = ";
    private static final String KEYS = " PARTITION BY p ORDER BY k";

    @RegisterExtension
    final TestNodes cluster = new TestNodes();

    PartitionStatementsTest() {
        cluster.define(
                "CREATE TABLE a" + COLUMNS + "ReplicatedMergeTree" + KEYS,
                "CREATE TABLE b" + COLUMNS + "ReplicatedReplacingMergeTree" + KEYS,
                "CREATE TABLE plain" + COLUMNS + "MergeTree" + KEYS);
    }

    @Test
    void attachedPartsBecomeTheNewestInTheirOwnOrderAndPeersLinkThem() throws IOException {
        TestNode first = cluster.node(1, 1);
        TestNode peer = cluster.node(1, 2);
        for (int k = 9; k > 0; k--) {
            first.insert("a", "1 " + k);
        }
        first.insert("a", "2 0");
        first.insert("b", "1 50");
        peer.fetchFrom(first);

        cluster.run("ALTER TABLE b ATTACH PARTITION 1 FROM a");
        first.insert("b", "1 60");

        assertThat(cluster.drained).containsExactly("a", "b");
        assertThat(peer.fetchFrom(first)).as("only the last insert is fetched").isOne();
        assertThat(peer.rows("b"))
                .containsExactly("1 50", "1 9", "1 8", "1 7", "1 6", "1 5", "1 4", "1 3", "1 2", "1 1", "1 60");
        assertThat(peer.rows("a")).hasSize(10);
        List<Part> parts = peer.state("b", TableState::parts);
        assertThat(parts)
                .extracting(part -> part.commitTimes().first())
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void aStatementThatSucceededAttachesAgain() throws IOException {
        TestNode node = cluster.node(1, 1);
        node.insert("a", "1 1");
        node.insert("a", "2 2");

        cluster.run("ALTER TABLE b ATTACH PARTITION ALL FROM a");
        cluster.run("ALTER TABLE b ATTACH PARTITION ALL FROM a");
        cluster.run("ALTER TABLE a ATTACH PARTITION 1 FROM a, ATTACH PARTITION 1 FROM a");

        assertThat(node.rows("b")).containsExactly("1 1", "1 1", "2 2", "2 2");
        assertThat(node.rows("a")).containsExactly("1 1", "1 1", "1 1", "1 1", "2 2");
    }

    @Test
    void replaceEmptiesTheShardsWhereTheSourceHasNoRowsAndClearsTheBlockIds() throws IOException {
        cluster.node(1, 1).insert("a", "1 1");
        cluster.node(1, 1).insert("b", "1 2");
        cluster.node(2, 1).insert("b", "1 3");
        cluster.node(2, 1).insert("b", "2 4");

        cluster.run("ALTER TABLE b REPLACE PARTITION 1 FROM a");

        assertThat(cluster.node(1, 1).rows("b")).containsExactly("1 1");
        assertThat(cluster.node(2, 1).rows("b")).containsExactly("2 4");
        assertThat(cluster.node(2, 1).remembers("b", "1 3")).isFalse();
        assertThat(cluster.node(2, 1).remembers("b", "2 4")).isTrue();
        assertThat(cluster.node(1, 1).remembers("a", "1 1")).isTrue();
    }

    @Test
    void replaceFromASourceThatIsEmptyEverywhereNeedsTheSetting() throws IOException {
        cluster.node(2, 1).insert("b", "1 3");

        assertRefused("ALTER TABLE b REPLACE PARTITION 1 FROM a", 36, "no rows in partition 1");
        assertThat(cluster.node(2, 1).rows("b")).hasSize(1);

        cluster.run("ALTER TABLE b REPLACE PARTITION 1 FROM a SETTINGS allow_replace_partition_from_empty_source = 1");
        assertThat(cluster.node(2, 1).rows("b")).isEmpty();
    }

    @Test
    void aPeerKeepsMovedFilesUntilItHasLinkedThemEvenAcrossARestart() throws IOException {
        TestNode first = cluster.node(1, 1);
        TestNode peer = cluster.node(1, 2);
        first.insert("a", "1 1");
        first.insert("b", "1 2");
        peer.fetchFrom(first);

        cluster.run("ALTER TABLE a MOVE PARTITION 1 TO TABLE b");
        peer.stores.replicated().catchUp();
        peer.stores.replicated().files().deleteDead(peer.stores.replicated().stateMachine());
        peer.losePower();
        peer.start();

        assertThat(peer.rows("b")).containsExactly("1 2", "1 1");
        assertThat(peer.rows("a")).isEmpty();
        peer.maintain();
        assertThat(peer.fileCount("a")).isZero();
        assertThat(first.remembers("a", "1 1")).isFalse();
        assertThat(first.remembers("b", "1 2")).isTrue();
    }

    @Test
    void aPeerThatLacksTheSourceFetches() throws IOException {
        cluster.node(1, 1).insert("a", "1 1");

        cluster.run("ALTER TABLE a MOVE PARTITION 1 TO TABLE b");

        assertThat(cluster.node(1, 2).fetchFrom(cluster.node(1, 1))).isOne();
        assertThat(cluster.node(1, 2).rows("b")).containsExactly("1 1");
    }

    @Test
    void replacingOrMovingWithinOneTableChangesNothing() throws IOException {
        cluster.node(1, 1).insert("a", "1 1");

        cluster.run("ALTER TABLE a REPLACE PARTITION 1 FROM a, MOVE PARTITION 1 TO TABLE a");

        assertThat(cluster.node(1, 1).rows("a")).containsExactly("1 1");
    }

    @Test
    void detachedPartsAreKeptReplicatedAndComeBackAsTheNewest() throws IOException {
        TestNode first = cluster.node(1, 1);
        TestNode peer = cluster.node(1, 2);
        first.insert("a", "1 1");
        first.insert("a", "2 2");

        cluster.run("ALTER TABLE a DETACH PARTITION ALL");
        assertThat(first.remembers("a", "1 1")).isFalse();
        first.insert("a", "1 3");
        cluster.run("ALTER TABLE a DETACH PARTITION 1");
        first.insert("a", "1 4");
        first.maintain();
        first.losePower();
        first.start();

        assertThat(peer.fetchFrom(first)).isEqualTo(4);
        assertThat(peer.rows("a")).containsExactly("1 4");
        cluster.run("ALTER TABLE a ATTACH PARTITION 1");
        assertThat(peer.rows("a")).containsExactly("1 4", "1 1", "1 3");

        cluster.run("ALTER TABLE a DROP DETACHED PARTITION ALL, ATTACH PARTITION ALL SETTINGS allow_drop_detached = 1");
        peer.maintain();
        assertThat(peer.rows("a")).hasSize(3);
        assertThat(peer.fileCount("a")).isEqualTo(3);
    }

    @Test
    void detachedPartsOutlastATruncate() throws IOException {
        TestNode first = cluster.node(1, 1);
        TestNode peer = cluster.node(1, 2);
        for (String table : List.of("a", "plain")) {
            first.insert(table, "1 1");
            first.insert(table, "2 2");
            peer.fetchFrom(first);
            cluster.run("ALTER TABLE " + table + " DETACH PARTITION 1");
            cluster.define("TRUNCATE TABLE " + table);
            first.maintain();
            cluster.define("TRUNCATE TABLE " + table, "TRUNCATE TABLE " + table);

            cluster.run("ALTER TABLE " + table + " ATTACH PARTITION ALL");
            first.maintain();

            assertThat(first.rows(table)).containsExactly("1 1");
        }
        peer.fetchFrom(first);
        assertThat(peer.rows("a")).containsExactly("1 1");
    }

    @Test
    void dropOfAllPartitionsClearsAllBlockIdsAndSparesDetachedParts() throws IOException {
        TestNode node = cluster.node(1, 1);
        node.insert("a", "3 3");
        cluster.run("ALTER TABLE a DETACH PARTITION 3");
        node.insert("a", "1 1");
        node.insert("a", "2 2");

        cluster.run("ALTER TABLE a DROP PARTITION ALL, ATTACH PARTITION ALL");

        assertThat(node.rows("a")).containsExactly("3 3");
        assertThat(node.storeOf("a")
                        .windowOf(cluster.table("a"), DedupWindowKind.MAIN)
                        .size())
                .isZero();
    }

    @Test
    void eachReplicaCopiesAReplicatedPartitionIntoItsOwnPlainTable() throws IOException {
        cluster.node(1, 1).insert("a", "1 1");
        cluster.node(1, 2).fetchFrom(cluster.node(1, 1));

        cluster.run("ALTER TABLE plain ATTACH PARTITION 1 FROM a");

        assertThat(cluster.node(1, 1).rows("plain")).containsExactly("1 1");
        assertThat(cluster.node(1, 2).rows("plain")).containsExactly("1 1");
    }

    @Test
    void aPlainSourceCountsOnceForItsShardAndItsReplicasMustAgree() throws IOException {
        cluster.node(1, 1).insert("plain", "1 1");
        cluster.node(1, 2).insert("plain", "1 1");
        cluster.node(2, 2).insert("plain", "1 2");

        cluster.run("ALTER TABLE a ATTACH PARTITION 1 FROM plain");

        assertThat(cluster.node(1, 1).rows("a")).containsExactly("1 1");
        assertThat(cluster.node(2, 2).rows("a")).containsExactly("1 2");
        cluster.node(1, 2).insert("plain", "1 3");
        assertRefused("ALTER TABLE a ATTACH PARTITION 1 FROM plain", 36, "have different rows");
    }

    @Test
    void refusalsHaveClickHousesCodes() {
        cluster.define(
                "CREATE TABLE wide (p UInt8, k UInt16) ENGINE = MergeTree" + KEYS,
                "CREATE TABLE more (p UInt8, k UInt8, v UInt8) ENGINE = MergeTree" + KEYS,
                "CREATE TABLE sorted" + COLUMNS + "MergeTree PARTITION BY p ORDER BY (k, p)",
                "CREATE TABLE parted" + COLUMNS + "MergeTree PARTITION BY k ORDER BY k",
                "CREATE TABLE nothing" + COLUMNS + "Null",
                "CREATE TABLE all_a" + COLUMNS + "Distributed(c, default, a, rand())",
                "CREATE TABLE all_b" + COLUMNS + "Distributed(c, default, b, k)");

        assertRefused("ALTER TABLE wide ATTACH PARTITION 1 FROM a", 122, "k is UInt8 in default.a, and UInt16");
        assertRefused("ALTER TABLE more ATTACH PARTITION 1 FROM a", 122, "missing in default.a");
        assertRefused("ALTER TABLE a ATTACH PARTITION 1 FROM more", 122, "missing in default.a");
        assertRefused("ALTER TABLE sorted REPLACE PARTITION 1 FROM a", 36, "sorting keys");
        assertRefused("ALTER TABLE parted REPLACE PARTITION 1 FROM a", 36, "partition keys");
        assertRefused("ALTER TABLE a ATTACH PARTITION 1 FROM nothing", 48, "Null");
        assertRefused("ALTER TABLE a ATTACH PARTITION 1 FROM all_b", 48, "Name default.b");
        assertRefused("ALTER TABLE a ATTACH PARTITION 1 FROM absent", 60, "absent");
        assertRefused("ALTER TABLE a MOVE PARTITION 1 TO TABLE plain", 48, "Replicated");
        assertRefused("ALTER TABLE a MOVE PARTITION ALL TO TABLE b", 344, "one partition");
        assertRefused("ALTER TABLE a DROP DETACHED PARTITION 1", 344, "allow_drop_detached");
        assertRefused("ALTER TABLE a DETACH PARTITION (1, 2)", 248, "1 elements");
        assertRefused("ALTER TABLE a DETACH PARTITION 300", 69, "does not fit UInt8");
        assertRefused("ALTER TABLE a DETACH PARTITION 'x'", 53, "'x' as UInt8");
        assertRefused("ALTER TABLE a DROP PARTITION ID '*'", 248, "No partition");
        assertRefused("ALTER TABLE b ATTACH PARTITION 1 FROM a", 36, "sharded by rand()");
        assertThat(cluster.drained).isEmpty();
    }

    @Test
    void formatOneOnlyDropsAPartitionAndDoesSoAsReleaseOneAsksForIt() throws IOException {
        cluster.beginAgainInFormat1();
        cluster.define("CREATE TABLE a" + COLUMNS + "ReplicatedMergeTree" + KEYS, "CREATE TABLE b AS a");
        cluster.node(1, 1).insert("a", "1 1");
        cluster.node(2, 1).insert("a", "1 2");
        cluster.node(2, 1).insert("a", "2 3");

        for (String command : List.of(
                "DROP PARTITION ALL",
                "DROP PARTITION 2, DETACH PARTITION 1",
                "ATTACH PARTITION 1",
                "ATTACH PARTITION 1 FROM b",
                "REPLACE PARTITION 1 FROM b",
                "MOVE PARTITION 1 TO TABLE b")) {
            assertRefused("ALTER TABLE a " + command, 344, "upgraded");
        }
        cluster.run("ALTER TABLE a DROP PARTITION 1");

        assertThat(cluster.node(1, 1).rows("a")).isEmpty();
        assertThat(cluster.node(2, 1).rows("a")).containsExactly("2 3");
        assertThat(cluster.node(2, 1).remembers("a", "1 2")).isFalse();
        assertThat(cluster.node(2, 1).storeOf("a").stateMachine().read(StoreState::isFormat2))
                .isFalse();
    }

    private void assertRefused(String sql, int code, String message) {
        assertThatThrownBy(() -> cluster.run(sql))
                .as(sql)
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        refusal -> assertThat(refusal.code().number()).isEqualTo(code));
    }
}
