package io.shardgate.node.partition;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.node.state.TableState;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An adopted part reads as it did in its source, whatever the two tables' columns have been through. */
class PartLinkerTest {
    private static final String ENGINE = " ENGINE = ReplicatedMergeTree ORDER BY k";
    private static final String ATTACH = "ALTER TABLE b ATTACH PARTITION ALL FROM a";

    @RegisterExtension
    final TestNodes cluster = new TestNodes();

    @Test
    void columnsGoByTheirPresentNamesAndStayApartFromLaterOnes() throws IOException {
        TestNode node = cluster.node(1, 1);
        cluster.define(
                "CREATE TABLE a (k UInt8, x UInt8, y UInt8, gone UInt8)" + ENGINE,
                "CREATE TABLE b (y UInt8, k UInt8, x UInt8)" + ENGINE,
                "CREATE TABLE c (k UInt8, gone UInt8, z UInt8, y UInt8)" + ENGINE);
        node.insert("a", "1 2 3 4");
        cluster.define(
                "ALTER TABLE a DROP COLUMN gone",
                "ALTER TABLE a RENAME COLUMN x TO t",
                "ALTER TABLE a RENAME COLUMN y TO x",
                "ALTER TABLE a RENAME COLUMN t TO y");

        cluster.run(ATTACH);
        assertThat(node.rows("b")).containsExactly("2 1 3");
        cluster.define("ALTER TABLE b ADD COLUMN gone UInt8 DEFAULT 7", "ALTER TABLE b RENAME COLUMN x TO z");
        assertThat(node.rows("b")).containsExactly("2 1 3 7");
        assertThat(linked("b")).containsExactly(true);

        cluster.run("ALTER TABLE b MOVE PARTITION tuple() TO TABLE c");
        node.insert("c", "2 0 0 0");
        node.merge("c");
        assertThat(node.rows("c")).containsExactly("1 7 3 2", "2 0 0 0");
    }

    @Test
    void aPartThatLacksAColumnIsLinkedOnlyIfBothTablesComputeItAlike() throws IOException {
        TestNode node = cluster.node(1, 1);
        cluster.define(
                "CREATE TABLE a (k UInt8)" + ENGINE,
                "CREATE TABLE b (k UInt8, v UInt8 DEFAULT k + 1)" + ENGINE,
                "CREATE TABLE c (k UInt8, v UInt8 DEFAULT 9)" + ENGINE);
        node.insert("a", "1");
        cluster.define("ALTER TABLE a ADD COLUMN v UInt8 DEFAULT k + 1");

        cluster.run(ATTACH);
        cluster.run("ALTER TABLE c ATTACH PARTITION ALL FROM a");
        cluster.define("ALTER TABLE b MODIFY COLUMN v DEFAULT 5");

        assertThat(List.of(node.rows("b"), node.rows("c"))).containsOnly(List.of("1 2"));
        assertThat(linked("b")).containsExactly(true);
        assertThat(linked("c")).containsExactly(false);
    }

    @Test
    void onlyThePartsFromBeforeAChangeOfTypeAreWrittenAnew() throws IOException {
        TestNode node = cluster.node(1, 1);
        cluster.define("CREATE TABLE a (k UInt8, v UInt8)" + ENGINE, "CREATE TABLE b (k UInt8, v UInt32)" + ENGINE);
        node.insert("a", "1 200");
        cluster.define("ALTER TABLE a MODIFY COLUMN v UInt32");
        node.insert("a", "2 70000");

        cluster.run(ATTACH);

        assertThat(node.rows("b")).containsExactly("1 200", "2 70000");
        assertThat(linked("b")).containsExactly(false, true);
    }

    private List<Boolean> linked(String table) {
        return cluster.node(1, 1).state(table, TableState::parts).stream()
                .map(part -> part.sameFileAs().isPresent())
                .toList();
    }
}
