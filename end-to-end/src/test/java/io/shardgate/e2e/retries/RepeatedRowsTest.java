package io.shardgate.e2e.retries;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Equal rows that are not a retry. */
class RepeatedRowsTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @ValueSource(strings = {"DateTime DEFAULT now()", "UUID DEFAULT generateUUIDv4()", "UInt32 MATERIALIZED rand()"})
    void areStoredAgainWhereADefaultComesFromTheClockOrChance(String column) {
        Producer gateway = cluster.gateway();
        EventsTable.create(gateway, "id UInt64, filled " + column);
        gateway.run("CREATE TABLE narrow (id UInt64) ENGINE = Distributed(my_cluster, {db}, events_local, id)");

        gateway.run("INSERT INTO events (id) VALUES (1);".repeat(2) + "SYSTEM FLUSH DISTRIBUTED events");
        gateway.inForeground().run("INSERT INTO narrow VALUES (2);".repeat(2));
        cluster.node(1, 1).run("INSERT INTO events_local (id) VALUES (3);".repeat(2));

        assertThat(IdTable.idsAt(gateway)).containsExactly(1L, 1L, 2L, 2L, 3L, 3L);
    }

    @Test
    void getRandomValuesOfTheirOwn() {
        Producer gateway = cluster.gateway().inForeground();
        EventsTable.create(gateway, "id UInt64, key UUID DEFAULT generateUUIDv4()");

        gateway.run("INSERT INTO events (id) VALUES (1);".repeat(2));

        assertThat(gateway.number("SELECT uniqExact(key) FROM events")).isEqualTo(2);
    }

    @Test
    void areADuplicateIfTheyBringTheValueThemselves() {
        Producer gateway = cluster.gateway().inForeground();
        EventsTable.create(gateway, "id UInt64, at DateTime DEFAULT now()");

        gateway.run("INSERT INTO events VALUES (1, '2026-01-01 00:00:00');".repeat(2));

        assertThat(gateway.count("events")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"id", "rand()", "cityHash64(key)"})
    void areTakenOnceForTheRetryOfAnInsertThatFailed(String shardingKey) {
        Producer gateway = cluster.gateway().inForeground();
        gateway.run(
                "CREATE TABLE events_local (id UInt64, key UUID DEFAULT generateUUIDv4()) ENGINE = ReplicatedMergeTree ORDER BY id;"
                        + "CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, "
                        + shardingKey + ");"
                        + "CREATE MATERIALIZED VIEW picky ENGINE = ReplicatedMergeTree ORDER BY id AS SELECT id FROM events_local WHERE throwIf(id = 7) = 0");
        String insert = IdTable.insert("events (id)", 0, 90);
        assertThat(gateway.refusalOf(insert)).hasMessageContainingAll("stored", "failed");
        gateway.refusalOf(insert);
        gateway.run("DROP TABLE picky");

        gateway.run(insert);
        assertThat(gateway.run("SELECT count(), uniqExact(id) FROM events")).isEqualTo("90\t90");

        gateway.run(insert);
        assertThat(gateway.count("events")).isEqualTo(180);
    }

    @Test
    void inAnotherOrderAreANewBlockWhereTheLastRowWins() {
        Producer gateway = cluster.gateway().inForeground();
        EventsTable.create(gateway, "id UInt64, plan String");
        gateway.run(
                "CREATE MATERIALIZED VIEW latest ENGINE = ReplicatedReplacingMergeTree ORDER BY id AS SELECT * FROM events_local");
        String upgrade = "INSERT INTO events VALUES (1, 'free'), (1, 'pro');";
        String downgrade = "INSERT INTO events VALUES (1, 'pro'), (1, 'free');";

        gateway.run(upgrade + downgrade + upgrade + downgrade + upgrade);

        assertThat(gateway.count("events"))
                .as("each order is still known when it is retried")
                .isEqualTo(4);
        assertThat(gateway.run("SELECT plan FROM latest FINAL")).isEqualTo("free");
    }
}
