package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DottedArraysTest {
    private static final String TAGS = "id UInt8, `tag.key` Array(String), `tag.value` Array(Nullable(UInt8))";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void anOmittedArrayTakesItsSiblingsSize() {
        EventsTable events = EventsTable.create(cluster.gateway(), TAGS + ", size UInt8 DEFAULT length(`tag.value`)");

        cluster.gateway().run("""
                INSERT INTO events (id, `tag.key`) VALUES (1, ['a', 'b']);
                INSERT INTO events FORMAT JSONEachRow
                {"id":2,"tag.value":[7]} {"id":3,"tag.key":["c"],"tag.value":[8]} {"id":4}""");

        assertThat(events.rows())
                .containsExactly("1\t['a','b']\t[NULL,NULL]\t2", "2\t['']\t[7]\t1", "3\t['c']\t[8]\t1", "4\t[]\t[]\t0");
    }

    @Test
    void unequalArraysAreRefusedBeforeTheAcknowledgement() {
        Producer gateway = cluster.gateway();
        EventsTable events = EventsTable.create(gateway, TAGS);

        assertThat(gateway.refusalOf("INSERT INTO events VALUES (1, [], []), (2, ['a'], [])"))
                .hasMessageContainingAll("Row 2", "tag.key has size 1", "tag.value has size 0");
        assertThat(gateway.refusalOf("INSERT INTO events SELECT 1, ['a'], [1, 2]")
                        .code())
                .isEqualTo(ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH);
        gateway.run("ALTER TABLE events_local ADD COLUMN `tag.fixed` Array(UInt8) DEFAULT [1]");
        assertThat(gateway.refusalOf("INSERT INTO events VALUES (1, [], [])")).hasMessageContaining("tag.fixed");
        assertThat(events.rows()).isEmpty();
    }

    @Test
    void anAddedArrayHasItsSiblingsSizeBeforeAndAfterAMerge() {
        Producer node = cluster.node(1, 1);
        node.run("CREATE TABLE t (" + TAGS
                + ") ENGINE = MergeTree ORDER BY id; INSERT INTO t VALUES (1, ['a', 'b'], [1, 2]);"
                + "ALTER TABLE t ADD COLUMN `tag.n` Array(UInt8); INSERT INTO t VALUES (2, ['c'], [3], [4])");

        assertThat(node.run("SELECT `tag.n` FROM t ORDER BY id")).isEqualTo("[0,0]\n[4]");
        assertThat(node.run("OPTIMIZE TABLE t FINAL; SELECT `tag.n` FROM t ORDER BY id"))
                .isEqualTo("[0,0]\n[4]");
    }

    @Test
    void aViewsTargetSumsItsMapsInInsertsInFinalAndInMerges() {
        Producer node = cluster.node(1, 1);
        node.run("""
                CREATE TABLE flows (id UInt8, ports Array(UInt16), bytes Array(UInt64)) ENGINE = Null;
                CREATE TABLE totals (id UInt8, `portMap.port` Array(UInt16), `portMap.bytes` Array(UInt64),
                  `portMap.unsent` Array(UInt8)) ENGINE = ReplicatedSummingMergeTree(portMap) ORDER BY id;
                CREATE MATERIALIZED VIEW summing TO totals AS
                  SELECT id, ports AS `portMap.port`, bytes AS `portMap.bytes` FROM flows;
                INSERT INTO flows VALUES (1, [443], [7]), (1, [80], [10])""");
        assertThat(node.run("SELECT * FROM totals")).isEqualTo("1\t[80,443]\t[10,7]\t[0,0]");

        node.run("INSERT INTO flows VALUES (1, [80], [5])");
        assertThat(node.refusalOf("INSERT INTO flows VALUES (1, [80], [])")).hasMessageContaining("of one size");

        String sums = "1\t[80,443]\t[15,7]\t[0,0]";
        assertThat(node.run("SELECT * FROM totals FINAL")).isEqualTo(sums);
        assertThat(node.run("OPTIMIZE TABLE totals FINAL; SELECT * FROM totals"))
                .isEqualTo(sums);
    }
}
