package io.shardgate.e2e.retries;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddedColumnTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @ValueSource(strings = {"String", "UInt8 DEFAULT 7 FIRST", "UInt64 MATERIALIZED id * 2"})
    void aNodeKnowsARetryAcrossIt(String column) {
        Producer node = cluster.node(1, 1);
        IdTable.createDeduplicating(node);
        node.postRows("events_local", "{\"id\": 1}");

        node.run("ALTER TABLE events_local ADD COLUMN first " + column);
        node.postRows("events_local", "{\"id\": 1}");
        node.postRows("events_local", "{\"id\": 2}");
        node.run("ALTER TABLE events_local ADD COLUMN second String");
        node.run("INSERT INTO events_local (id) VALUES (1); INSERT INTO events_local (id) VALUES (2)");
        node.run("INSERT INTO events_local (id, second) VALUES (2, 'other rows')");

        assertThat(IdTable.idsAt(node)).containsExactly(1L, 2L, 2L);
    }

    @Test
    void anInsertOfSeveralBlocksIsCutAsBefore() {
        Producer gateway = cluster.gateway().inForeground();
        EventsTable.create(gateway, "id UInt64, text FixedString(250)");
        // The text is omitted too, which makes 35 MiB of a small body.
        String rows = LongStream.range(0, 140_000)
                .mapToObj(id -> "{\"id\":" + id + "}")
                .collect(joining("\n"));
        assertThat(gateway.postRows("events", rows).statusCode()).isEqualTo(200);
        assertThat(gateway.number("SELECT max(block_ids) FROM system.deduplication WHERE database = '{db}'"))
                .isEqualTo(2);

        gateway.run("ALTER TABLE events_local ADD COLUMN note String, ADD COLUMN size UInt64;"
                + "ALTER TABLE events ADD COLUMN note String, ADD COLUMN size UInt64");

        assertThat(Producer.json(gateway.postRows("events", rows)).path("state").asString())
                .isEqualTo("duplicate");
        assertThat(gateway.count("events")).isEqualTo(140_000);
    }

    @Test
    void theRetryOfAFailedInsertIsKnownAlthoughTheNewColumnTakesTheTime() {
        Producer gateway = cluster.gateway().inForeground();
        IdTable.createDeduplicating(gateway);
        gateway.run(
                "CREATE MATERIALIZED VIEW picky ENGINE = ReplicatedMergeTree ORDER BY id AS SELECT id FROM events_local WHERE throwIf(id = 1) = 0");
        gateway.refusalOf(IdTable.insert("events", 0, 6));

        gateway.run("DROP TABLE picky; ALTER TABLE events_local ADD COLUMN at DateTime DEFAULT now()");
        gateway.run(IdTable.insert("events", 0, 6));

        IdTable.assertStoredOnce(cluster, 6);
    }
}
