package io.shardgate.e2e.views;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ViewsTest {
    private static final String EVENTS =
            "id UInt8, ev Nested(name String, ms UInt8), twice UInt16 ALIAS id * 2, next UInt16 MATERIALIZED id + 1";
    private static final String ROWS =
            "INSERT INTO events VALUES (1, ['a', 'b'], [5, 6]), (2, [], []), (4, ['a'], [7])";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aMaterializedViewJoinsArraysAndItsOwnBlock() {
        Producer gateway = cluster.gateway().inForeground();
        EventsTable.create(gateway, EVENTS);
        gateway.run("""
                INSERT INTO events VALUES (7, ['a'], [1]);
                CREATE MATERIALIZED VIEW names ENGINE = ReplicatedMergeTree ORDER BY twice
                  AS SELECT twice, e.name AS name FROM (SELECT *, twice FROM events_local) LEFT ARRAY JOIN ev AS e;
                CREATE MATERIALIZED VIEW pairs ENGINE = ReplicatedMergeTree ORDER BY id
                  AS SELECT a.id AS id, b.twice AS other FROM events_local a LEFT JOIN events_local b ON a.id + 3 = b.id;
                CREATE MATERIALIZED VIEW whole ENGINE = ReplicatedMergeTree ORDER BY id AS SELECT * FROM events_local;
                """ + ROWS);

        assertThat(gateway.run("SELECT * FROM names ORDER BY ALL FORMAT Values"))
                .isEqualTo("(2,'a'),(2,'b'),(4,''),(8,'a')");
        assertThat(gateway.run("SELECT * FROM pairs ORDER BY ALL FORMAT Values"))
                .isEqualTo("(1,8),(2,0),(4,0)");
        assertThat(gateway.run("SELECT * FROM whole WHERE id = 4")).isEqualTo("4\t['a']\t[7]");
    }

    @Test
    void insertsThatShareABatchAreJoinedAndGroupedApart() {
        Producer gateway = cluster.gateway();
        EventsTable.create(gateway, EVENTS);
        gateway.run("""
                CREATE MATERIALIZED VIEW sums ENGINE = ReplicatedMergeTree ORDER BY total
                  AS SELECT ev.name AS name, sum(ev.ms) AS total FROM events_local ARRAY JOIN ev GROUP BY ALL;
                CREATE MATERIALIZED VIEW longest ENGINE = ReplicatedMergeTree ORDER BY id
                  AS SELECT id FROM events_local WHERE id IN (SELECT max(id) FROM events_local);
                CREATE MATERIALIZED VIEW places ENGINE = ReplicatedMergeTree ORDER BY id
                  AS SELECT id, row_number() OVER (ORDER BY id) AS place FROM events_local;
                SYSTEM STOP DISTRIBUTED SENDS events;
                INSERT INTO events VALUES (0, ['a', 'a'], [1, 2]), (3, ['a'], [4]);
                INSERT INTO events VALUES (6, ['a'], [10]);
                SYSTEM FLUSH DISTRIBUTED events""");

        assertThat(gateway.run("SELECT * FROM sums ORDER BY total FORMAT Values"))
                .isEqualTo("('a',7),('a',10)");
        assertThat(gateway.run("SELECT * FROM longest ORDER BY id FORMAT Values"))
                .isEqualTo("(3),(6)");
        assertThat(gateway.run("SELECT * FROM places ORDER BY id FORMAT Values"))
                .isEqualTo("(0,1),(3,2),(6,1)");
    }

    @Test
    void aViewThatMakesTooMuchOfOneBlockIsRefused() {
        Producer node = cluster.node(1, 1);
        node.run("""
                CREATE TABLE t (n UInt32, text String) ENGINE = Null;
                CREATE MATERIALIZED VIEW v ENGINE = Null AS SELECT text, i FROM t ARRAY JOIN range(n) AS i""");

        assertThat(node.refusalOf("INSERT INTO t SELECT 1000000, repeat('x', 100000)"))
                .hasMessageContaining("MiB of one block");
    }

    @Test
    void anOrdinaryViewIsReadAtGatewaysAndNodesAndTakesNoRows() {
        Producer gateway = cluster.gateway().inForeground();
        EventsTable.create(gateway, EVENTS);
        gateway.run(ROWS + """
                ; CREATE VIEW spans AS SELECT twice, ev.ms AS ms FROM events_local ARRAY JOIN ev;
                CREATE VIEW swapped (ms, twice) AS SELECT * FROM spans;
                CREATE VIEW typed (twice String) AS SELECT ms, twice FROM spans;
                CREATE TABLE all_spans AS spans ENGINE = Distributed(my_cluster, {db}, spans)""");

        assertThat(gateway.run("SELECT sum(twice), sum(ms) FROM spans")).isEqualTo("12\t18");
        assertThat(gateway.run("WITH 1 AS id SELECT sum(twice), sum(ms) FROM swapped"))
                .isEqualTo("18\t12");
        assertThat(gateway.run("SELECT * FROM typed ORDER BY ALL FORMAT Values"))
                .isEqualTo("('2'),('2'),('8')");
        assertThat(gateway.run("SELECT DISTINCT _shard_num FROM all_spans")).isEqualTo("2");
        assertThat(cluster.node(2, 1).count("spans")).isEqualTo(3);
        assertThat(gateway.run("SELECT engine FROM system.tables WHERE database = '{db}' AND name = 'spans'"))
                .isEqualTo("View");
        assertThat(gateway.run("SHOW CREATE VIEW spans"))
                .startsWith("CREATE VIEW " + cluster.database() + ".spans (twice UInt16, ms UInt8) AS SELECT");
        for (String write : List.of(
                "INSERT INTO spans VALUES (1, 1)",
                "INSERT INTO all_spans VALUES (1, 1)",
                "TRUNCATE spans",
                "OPTIMIZE TABLE spans")) {
            assertThat(gateway.refusalOf(write)).hasMessageContaining("is an ordinary view");
        }
        assertThat(gateway.refusalOf("CREATE VIEW v AS SELECT id FROM events SETTINGS join_use_nulls = 1"))
                .hasMessageContaining("toNullable");
        gateway.run(
                "CREATE VIEW v AS SELECT * FROM (SELECT id FROM events SETTINGS join_use_nulls = 0) SETTINGS max_threads = 1");
        assertThat(gateway.refusalOf("CREATE OR REPLACE VIEW spans AS SELECT 1 AS twice; SELECT * FROM swapped"))
                .hasMessageContaining("ms");
    }

    @Test
    void aViewWritesToADistributedTableOnlyIfItsRowsAreOnTheRightShard() {
        Producer gateway = cluster.gateway().inForeground();
        EventsTable.create(gateway, EVENTS);
        gateway.run("""
                CREATE TABLE sizes_local (owner UInt8, size UInt8) ENGINE = ReplicatedMergeTree ORDER BY owner;
                CREATE TABLE sizes AS sizes_local ENGINE = Distributed(my_cluster, {db}, sizes_local, owner);
                CREATE MATERIALIZED VIEW v TO sizes AS SELECT id AS owner, length(ev.ms) AS size FROM events;
                """ + ROWS);

        assertThat(gateway.run("SELECT owner % 3 + 1 = _shard_num, size FROM sizes ORDER BY owner FORMAT Values"))
                .isEqualTo("(1,2),(1,0),(1,1)");
        assertThat(gateway.refusalOf("CREATE MATERIALIZED VIEW w TO sizes AS SELECT id + 1 AS owner FROM events_local"))
                .hasMessageContainingAll("the sharding key owner", "write TO " + cluster.database() + ".sizes_local");
        assertThat(gateway.refusalOf("INSERT INTO v VALUES (1, 1)")).hasMessageContaining("has no sharding key");
    }

    @Test
    void aTableFromAQueryAppearsWithAllItsRowsOrNotAtAll() {
        Producer gateway = cluster.gateway();
        String engine = " ENGINE = ReplicatedMergeTree('/{db}/t', '{replica}') ORDER BY n";
        gateway.run("CREATE TABLE t" + engine + " AS SELECT number AS n FROM numbers(3);"
                + "CREATE TABLE IF NOT EXISTS t" + engine + " AS SELECT 100 AS n;"
                + "CREATE OR REPLACE TABLE t (n UInt8, s String)" + engine + " AS SELECT n + 1, 'x' FROM t;"
                + "CREATE TABLE bare ENGINE = Memory EMPTY AS SELECT n, [s] AS texts FROM t");

        assertThat(gateway.refusalOf("CREATE OR REPLACE TABLE t" + engine + " AS SELECT intDiv(1, n - 1) AS n FROM t"))
                .hasMessageContaining("Division by zero");
        assertThat(gateway.refusalOf(
                        "CREATE TABLE other (n UInt8, CONSTRAINT small CHECK n < 3) ENGINE = Log AS SELECT n FROM t"))
                .hasMessageContainingAll(".other", "small");
        assertThat(gateway.run("SELECT * FROM t ORDER BY n FORMAT Values")).isEqualTo("(1,'x'),(2,'x'),(3,'x')");
        assertThat(gateway.run("SELECT count(), toTypeName(any(texts)) FROM bare"))
                .isEqualTo("0\tArray(String)");
        assertThat(gateway.run("SHOW TABLES")).isEqualTo("bare\nt");
    }

    @Test
    void aDistributedTableFromAQueryRoutesItsRows() {
        Producer gateway = cluster.gateway();
        gateway.run("""
                CREATE TABLE t (n UInt64, half Float64 ALIAS n / 2) ENGINE = ReplacingMergeTree ORDER BY n;
                CREATE TABLE all_t ENGINE = Distributed(my_cluster, {db}, t, n) AS SELECT number AS n FROM numbers(6)""");

        assertThat(cluster.node(2, 2).run("SELECT n, half FROM t FINAL WHERE half > 0 ORDER BY n FORMAT Values"))
                .isEqualTo("(1,0.5),(4,2)");
    }
}
