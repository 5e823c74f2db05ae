package io.shardgate.e2e.retries;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.io.DataFolder;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** These change a cluster for good, so each has a small one of its own: two shards, and then a third. */
@Tag("slow")
class WeightChangeTest {
    private static final String ROWS =
            LongStream.range(0, 100).mapToObj(id -> "{\"id\":" + id + "}").collect(joining("\n"));

    @TempDir
    Path root;

    private LocalCluster cluster;
    private Producer gateway;

    @BeforeEach
    void start() throws IOException {
        cluster = new LocalCluster(root, new LocalCluster.Shape(2, 1), 0, Map.of()).start();
        gateway = Producer.of(cluster.gateway(), "default");
        IdTable.create(gateway, "ReplicatedMergeTree PARTITION BY intDiv(id, 50) ORDER BY id");
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
    }

    @Test
    void aRetryFillsOnlyTheGapThatItsFirstTryLeft() {
        gateway.run(
                "CREATE TABLE random AS events_local ENGINE = Distributed(my_cluster, default, events_local, rand())");
        gateway.inForeground().postRows("events", "{\"id\": 300}", "used");
        cluster.node(2, 1).close();
        assertThat(gateway.inForeground().postRows("events", ROWS, "key").statusCode())
                .isEqualTo(503);
        gateway.inForeground().refusalOf(IdTable.insert("events", 100, 200));
        gateway.inForeground().refusalOf(IdTable.insert("random", 200, 300));
        cluster.node(2, 1).start();

        Producer other = addShard();
        awaitNoChangePending(other);
        assertThat(other.inForeground()
                        .postRows("events", "{\"id\": 302}", "used")
                        .statusCode())
                .isEqualTo(422);
        JsonNode receipt = Producer.json(other.inForeground().postRows("events", ROWS, "key"));
        for (Producer each : List.of(other, gateway)) {
            each.run(IdTable.insert("events", 100, 200) + ";" + IdTable.insert("random", 200, 300));
            IdTable.awaitDrained(each);
        }

        assertThat(receipt.path("duplicateRows").asInt()).isEqualTo(50);
        assertThat(other.run("SELECT count(), uniqExact(id), max(id) FROM events"))
                .isEqualTo("301\t301\t300");
        assertThat(other.run(
                        "SELECT count() FROM events WHERE id < 200 AND _shard_num != if(id % 2 = 0, 1, id % 3 + 1)"))
                .as("a row is where the weights of the try that stored it put it")
                .isEqualTo("0");
    }

    @Test
    void waitsForAGatewayThatHoldsAFirstTryAndNamesIt() {
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS;" + IdTable.insert("events", 0, 30));
        String id = cluster.gateway().bean(DataFolder.class).id().toString();
        cluster.gateway().close();

        Producer other = addShard();
        await().until(() -> other.get("/actuator/health").toString().contains("waits for gateway " + id));
        other.inForeground().run(IdTable.insert("events", 0, 30));
        assertThat(other.get("/api/v1/cluster").path("shards"))
                .as("the old weights stay in force")
                .hasSize(2);

        cluster.gateway().start();
        gateway.run("SYSTEM START DISTRIBUTED SENDS");
        awaitNoChangePending(other);
        other.inForeground().run(IdTable.insert("events", 0, 30) + ";" + IdTable.insert("events", 30, 33));

        assertThat(other.run("SELECT count(), uniqExact(id) FROM events")).isEqualTo("33\t33");
        assertThat(IdTable.idsAt(Producer.of(cluster.node(3, 1), "default"))).containsExactly(32L);
    }

    @Test
    void acknowledgesWhileAFormerOwnerIsDownAndCanBeForcedToDoWithoutIt() {
        assertThat(gateway.call("POST", "/api/v1/cluster/weights/force").statusCode())
                .isEqualTo(409);
        gateway.inForeground().run(IdTable.insert("events", 0, 6));
        awaitNoChangePending(addShard());
        cluster.node(2, 1).close();

        assertThat(gateway.postRows("events", "{\"id\": 11}").statusCode()).isEqualTo(202);
        assertThat(gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED events")).hasMessageContaining("Shard 2 must first say");

        assertThat(gateway.call("POST", "/api/v1/cluster/weights/force?withoutShard=2")
                        .statusCode())
                .isEqualTo(200);
        IdTable.awaitDrained(gateway);
        assertThat(IdTable.idsAt(Producer.of(cluster.node(3, 1), "default"))).containsExactly(11L);
    }

    @Test
    void aForcedChangeLosesNothingOfTheGatewayThatItLeftOut() {
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS;" + IdTable.insert("events", 0, 6));
        cluster.gateway().close();
        Producer other = addShard();
        await().until(() -> other.get("/api/v1/cluster").hasNonNull("pendingChange"));

        assertThat(Producer.json(other.call("POST", "/api/v1/cluster/weights/force"))
                        .path("shards"))
                .hasSize(3);
        other.inForeground().run(IdTable.insert("events", 6, 12));
        cluster.gateway().start();
        gateway.run("SYSTEM START DISTRIBUTED SENDS");
        IdTable.awaitDrained(gateway);

        assertThat(other.run("SELECT count(), uniqExact(id), countIf(_shard_num = 3) FROM events"))
                .isEqualTo("12\t12\t2");
    }

    @Test
    void aSourceWithoutAWindowAnswersForItsViewsUntilTheyLoseRows() {
        gateway.run("""
            CREATE TABLE pipe_local (id UInt64) ENGINE = Null;
            CREATE TABLE pipe AS pipe_local ENGINE = Distributed(my_cluster, default, pipe_local, id);
            CREATE MATERIALIZED VIEW feed TO events_local AS SELECT id FROM pipe_local""");
        Producer producer = gateway.inForeground().with("deduplicate_blocks_in_dependent_materialized_views", 1);
        producer.run(IdTable.insert("pipe", 0, 30));
        awaitNoChangePending(addShard());

        producer.run(IdTable.insert("pipe", 0, 30));
        assertThat(gateway.count("events")).isEqualTo(30);

        gateway.run("ALTER TABLE events_local DROP PARTITION 0");
        producer.run(IdTable.insert("pipe", 0, 30));
        assertThat(gateway.count("events")).isEqualTo(30);
    }

    @Test
    void waitsForAnInsertThatIsUnderWayAndRefusesOneThatOutstaysTheChange() {
        EpochTracker epochs = cluster.gateway().bean(EpochTracker.class);
        EpochTracker.Lease earlier = epochs.acquire(new TableName("default", "events_local"));
        Producer other = addShard();
        await().until(() ->
                other.get("/api/v1/cluster").path("pendingChange").toString().contains("to finish its inserts"));
        await().until(() -> gateway.get("/api/v1/cluster").hasNonNull("pendingChange"));

        try (EpochTracker.Lease later = epochs.acquire(new TableName("default", "events_local"))) {
            earlier.close();
            awaitNoChangePending(other);

            assertThatThrownBy(later::beginQueueing).hasMessageContaining("Send the insert again");
        }
    }

    @Test
    void finalShowsEachKeysLatestRowAlthoughItHasMovedAndComeBack() {
        Producer producer = gateway.inForeground();
        producer.run("""
            CREATE TABLE users_local (id UInt64, plan String) ENGINE = ReplicatedReplacingMergeTree ORDER BY id;
            CREATE TABLE users AS users_local ENGINE = Distributed(my_cluster, default, users_local, id);
            INSERT INTO users SELECT number, 'first' FROM numbers(1000)""");
        Producer other = addShard();
        awaitNoChangePending(other);
        producer.run("INSERT INTO users SELECT number, 'second' FROM numbers(600)");
        cluster.gateway("second").close();
        awaitNoChangePending(changeWeights("1,1,0", 4), 4);
        producer.run("INSERT INTO users SETTINGS insert_deduplicate = 0 SELECT number, 'third' FROM numbers(300)");
        producer.run("OPTIMIZE TABLE users_local FINAL");

        String plans = "SELECT plan, count(), min(id) FROM users %s GROUP BY plan ORDER BY plan";
        assertThat(gateway.run(plans.formatted("FINAL")))
                .isEqualTo("first\t400\t600\nsecond\t300\t300\nthird\t300\t0")
                .isEqualTo(gateway.with("final", 1).run(plans.formatted("")));

        assertThat(gateway.refusalOf("DELETE FROM users_local WHERE plan = 'third'"))
                .hasMessageContaining("could uncover an older one");
        gateway.run("DELETE FROM users_local WHERE id IN (SELECT id FROM users FINAL WHERE plan = 'third')");
        gateway.with("allow_mutations_across_epochs", 1).run("DELETE FROM users_local WHERE plan = 'first'");
        assertThat(gateway.run(plans.formatted("FINAL"))).isEqualTo("second\t300\t300");
    }

    /** Returns the gateway that brings the new weights. */
    private Producer addShard() {
        cluster.node(3, 1).start();
        return changeWeights("1,1,1", 3);
    }

    private Producer changeWeights(String weights, int revision) {
        ClusterMember second = cluster.gateway("second")
                .with("shardgate.cluster.shard-weights", weights)
                .with("shardgate.cluster.revision", revision)
                .with("shardgate.zookeeper.join-timeout", "1s");
        return Producer.of(second.start(), "default");
    }

    private void awaitNoChangePending(Producer any) {
        awaitNoChangePending(any, 3);
    }

    private void awaitNoChangePending(Producer any, int revision) {
        await().until(
                        () -> any.get("/api/v1/cluster"),
                        report -> report.path("revision").asInt() == revision && !report.hasNonNull("pendingChange"));
        await().until(() -> gateway.get("/api/v1/cluster").path("revision").asInt() == revision);
    }
}
