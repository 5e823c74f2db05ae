package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** EPHEMERAL columns, constraints and lambdas, on each route that rows can take. */
class ColumnKindsAndConstraintsTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;

    @BeforeEach
    void createTables() {
        gateway = cluster.gateway();
        gateway.run("""
                CREATE TABLE events_local (id UInt64, raw String EPHEMERAL 'none', size MATERIALIZED length(raw),
                    twice ALIAS size * 2) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)""");
    }

    @Test
    void whatAnEphemeralColumnGaveSurvivesTheQueueARetryAndALaterColumn() {
        Producer node = cluster.node(1, 1);
        String direct = "INSERT INTO events_local (id, raw) VALUES (3, 'abc')";
        gateway.run("INSERT INTO events (*, raw) VALUES (1, 'a')");
        gateway.postRows("events", "{\"id\": 2, \"raw\": \"ab\"}\n{\"id\": 4}");
        node.run(direct);
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");

        gateway.run("ALTER TABLE events_local ADD COLUMN unit String EPHEMERAL,"
                + " ADD COLUMN later DEFAULT concat(raw, toString(twice), unit)");
        node.run(direct);
        node.run("INSERT INTO events_local (* EXCEPT (later), raw) VALUES (5, 'x')");

        String query = "SELECT id, twice, later FROM events_local ORDER BY id";
        String expected = "1\t2\tnone2\n2\t4\tnone4\n3\t6\tnone6\n4\t8\tnone8\n5\t2\tx2";
        assertThat(gateway.run(query)).isEqualTo(expected);
        gateway.run("OPTIMIZE TABLE events_local FINAL");
        assertThat(gateway.run(query)).isEqualTo(expected);
    }

    @Test
    void aLambdasParameterIsNoColumnInAnyPartOfASchema() {
        gateway.run("""
                CREATE TABLE tagged (x String, tags Array(String), loud ALIAS upper(x),
                    stored DEFAULT arrayMap(x -> concat(x, loud), tags),
                    computed ALIAS arrayMap(x -> concat(x, loud), tags),
                    CONSTRAINT named CHECK arrayAll(x -> x != '', tags))
                    ENGINE = ReplicatedMergeTree PARTITION BY arrayCount(x -> x = 'a', tags)
                    ORDER BY arraySort(x -> lower(x), tags);
                CREATE TABLE all_tagged AS tagged
                    ENGINE = Distributed(my_cluster, {db}, tagged, arraySum(x -> length(x), tags));
                CREATE MATERIALIZED VIEW others ENGINE = ReplicatedMergeTree ORDER BY tag
                    AS SELECT tag FROM tagged ARRAY JOIN arrayFilter(x -> x != 'a', tags) AS tag""");

        gateway.inForeground().run("INSERT INTO all_tagged (x, tags) VALUES ('x', ['b', 'a'])");

        assertThat(gateway.refusalOf("INSERT INTO all_tagged (x, tags) VALUES ('x', [''])"))
                .hasMessageContaining("named");
        assertThat(gateway.run("SELECT stored, computed FROM all_tagged WHERE arrayExists(x -> x = 'bX', computed)"))
                .isEqualTo("['bX','aX']\t['bX','aX']");
        assertThat(gateway.run("SELECT tag FROM others")).isEqualTo("b");
    }

    @Test
    void aViolationIsRefusedBeforeTheAckAndStoresNothing() {
        gateway.run("""
                ALTER TABLE events_local ADD CONSTRAINT short CHECK twice < 6;
                ALTER TABLE events ADD CONSTRAINT known CHECK id > 0""");
        String rows =
                " (id, raw) SETTINGS max_insert_block_size = 1, min_insert_block_size_rows = 1 VALUES (1, 'a'), (2, 'abc')";

        assertThat(List.of(
                        gateway.refusalOf("INSERT INTO events" + rows),
                        gateway.inForeground().refusalOf("INSERT INTO events" + rows),
                        cluster.node(1, 1).refusalOf("INSERT INTO events_local" + rows),
                        gateway.refusalOf(
                                "INSERT INTO events (id, raw) SELECT 1, repeat('a', number * 3) FROM numbers(2)")))
                .allSatisfy(refusal ->
                        assertThat(refusal).hasMessageContainingAll("Row 2 violates the constraint short", "size = 3"));
        assertThat(gateway.postRows("events", "{\"id\": 0, \"raw\": \"\"}").body())
                .contains("constraint known");

        gateway.run("SYSTEM FLUSH DISTRIBUTED events");
        assertThat(gateway.count("events")).isZero();
    }

    @Test
    void aNewConstraintLetsQueuedRowsThroughAlsoInTheTargetOfAView() {
        gateway.run("""
                CREATE TABLE copies (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE MATERIALIZED VIEW copy TO copies AS SELECT id FROM events_local;
                SYSTEM STOP DISTRIBUTED SENDS events;
                INSERT INTO events VALUES (0);
                ALTER TABLE events_local ADD CONSTRAINT known CHECK id > 0;
                ALTER TABLE copies ADD CONSTRAINT large CHECK id > 9;
                SYSTEM START DISTRIBUTED SENDS events;
                SYSTEM FLUSH DISTRIBUTED events""");

        assertThat(gateway.inForeground().refusalOf("INSERT INTO events VALUES (1)"))
                .hasMessageContaining("constraint large");
        assertThat(gateway.run("SELECT id FROM events UNION ALL SELECT id FROM copies"))
                .isEqualTo("0\n0");
    }
}
