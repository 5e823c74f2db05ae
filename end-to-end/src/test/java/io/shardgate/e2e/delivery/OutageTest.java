package io.shardgate.e2e.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class OutageTest {
    private static final String JOIN_TIMEOUT = "shardgate.zookeeper.join-timeout";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void queuesForAShardThatIsDownAndDeliversOnceAfterBothRestart() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        cluster.stopShard(2);

        for (int from = 0; from < 30; from += 3) {
            gateway.run(IdTable.insert("events", from, from + 3));
        }

        assertThat(IdTable.queued(gateway, 2, "data_files")).isEqualTo("10");
        await().until(() -> Long.parseLong(IdTable.queued(gateway, 2, "error_count")) > 1);
        assertThat(IdTable.queued(gateway, 2, "last_exception")).contains("Cannot connect to", "shard 2");
        assertThat(gateway.get("/actuator/health").path("status").asString()).isEqualTo("DEGRADED");

        cluster.local().gateway().close();
        cluster.local().gateway().start();
        assertThat(IdTable.queued(gateway, 2, "data_files")).isEqualTo("10");
        cluster.startShard(2);

        IdTable.awaitDrained(gateway);
        IdTable.assertStoredOnce(cluster, 30);
        assertThat(IdTable.queued(gateway, 2, "error_count")).isEqualTo("0");
    }

    @Test
    void failsOverToThePeerOfAReplicaThatIsDownWhichThenCatchesUp() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.inForeground().run(IdTable.insert("events", 0, 9));
        cluster.local().node(1, 1).close();

        gateway.inForeground().run(IdTable.insert("events", 9, 18));
        gateway.run(IdTable.insert("events", 18, 27));
        IdTable.awaitDrained(gateway);
        assertThat(gateway.count("events")).isEqualTo(27);

        cluster.local().node(1, 1).start();
        cluster.awaitWhole();
        IdTable.assertStoredOnce(cluster, 27);
    }

    @Test
    void keepsACursorForEachReplicaOfATableThatIsNotReplicated() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway, "MergeTree ORDER BY id");
        cluster.local().node(3, 2).close();

        gateway.run(IdTable.insert("events", 0, 9));
        await().until(() -> IdTable.queued(gateway, 3, "replica, data_files").equals("s3r1\t0\ns3r2\t1"));

        cluster.local().node(3, 2).start();
        IdTable.awaitDrained(gateway);
        IdTable.assertStoredOnce(cluster, 9);
    }

    @Test
    void tellsEachShardsOutcomeOfAForegroundInsertAndARetryFillsOnlyTheGap() {
        Producer gateway = cluster.gateway().inForeground();
        IdTable.createDeduplicating(gateway);
        String rows = "{\"id\":0}\n{\"id\":1}\n{\"id\":2}";
        cluster.stopShard(3);

        HttpResponse<String> failure = gateway.postRows("events", rows);
        assertThat(failure.statusCode()).isEqualTo(503);
        assertThat(Producer.json(failure).findValuesAsString("state"))
                .containsSubsequence("stored", "stored", "failed");
        assertThat(gateway.refusalOf(IdTable.insert("events", 0, 3)).code()).isEqualTo(ErrorCode.NETWORK_ERROR);
        assertThat(gateway.with("insert_distributed_timeout", 1)
                        .refusalOf(IdTable.insert("events", 0, 3))
                        .code())
                .isEqualTo(ErrorCode.TIMEOUT_EXCEEDED);
        assertThat(IdTable.queued(gateway, 3, "data_files"))
                .as("nothing is kept locally")
                .isEmpty();

        cluster.startShard(3);
        JsonNode receipt = Producer.json(gateway.postRows("events", rows));
        assertThat(receipt.path("shards").findValuesAsString("state"))
                .containsExactly("duplicate", "duplicate", "stored");
        IdTable.assertStoredOnce(cluster, 3);
    }

    @Test
    void startsAcceptsAndQueuesWhileZooKeeperIsDown() throws IOException {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        cluster.local().zooKeeper().stop();
        cluster.local().gateway().close();

        cluster.local().gateway().start();
        gateway.run(IdTable.insert("events", 0, 9));
        assertThat(gateway.call("GET", "/actuator/health/readiness").statusCode())
                .isEqualTo(200);
        assertThat(gateway.refusalOf("CREATE TABLE t (a UInt8) ENGINE = Null").code())
                .isEqualTo(ErrorCode.KEEPER_EXCEPTION);

        cluster.local().zooKeeper().start();
        IdTable.awaitDrained(gateway);
        cluster.awaitWhole();
        IdTable.assertStoredOnce(cluster, 9);
    }

    @Test
    void refusesInsertsPastTheByteLimitWhileOtherTablesGoOn() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run("""
                ALTER TABLE events MODIFY SETTING bytes_to_throw_insert = 2000;
                CREATE TABLE other AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id);
                SYSTEM STOP DISTRIBUTED SENDS events""");

        int accepted = 0;
        HttpResponse<String> reply = gateway.send(IdTable.insert("events", 0, 1));
        while (reply.statusCode() == 200 && accepted < 100) {
            accepted++;
            reply = gateway.send(IdTable.insert("events", accepted, accepted + 1));
        }

        assertThat(reply.statusCode()).isEqualTo(503);
        assertThat(reply.headers().firstValue("Retry-After")).isPresent();
        assertThat(reply.body()).contains("Code: 574", "bytes_to_throw_insert");
        gateway.run(IdTable.insert("other", accepted, accepted + 1));
        gateway.run("SYSTEM START DISTRIBUTED SENDS events");
        IdTable.awaitDrained(gateway);
        IdTable.assertStoredOnce(cluster, accepted + 1);
    }

    @Test
    void backsOffFromTooManyPartsAndParksNothing() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run("ALTER TABLE events_local MODIFY SETTING parts_to_throw_insert = 2");
        gateway.inForeground().run(IdTable.insert("events", 0, 3) + ";" + IdTable.insert("events", 3, 6));

        gateway.run(IdTable.insert("events", 6, 9));
        await().until(() -> IdTable.queued(gateway, 1, "last_exception").contains("TOO_MANY_PARTS"));
        assertThat(IdTable.queued(gateway, 1, "data_files, parked_files")).isEqualTo("1\t0");

        gateway.run("OPTIMIZE TABLE events_local FINAL");
        IdTable.awaitDrained(gateway);
        IdTable.assertStoredOnce(cluster, 9);
    }

    @Test
    void knowsOfAColumnThatCameWhileItWasDownBeforeItOpensItsPort() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        ClusterMember member = cluster.local().gateway();
        member.close();
        cluster.node(1, 1)
                .run("ALTER TABLE events_local ADD COLUMN note String; ALTER TABLE events ADD COLUMN note String");

        member.with(JOIN_TIMEOUT, "60s").launch();
        member.with(JOIN_TIMEOUT, "3s");

        assertThat(member.bean(ClusterMembership.class).hasJoined()).isTrue();
        SqlClient.checked(gateway.inForeground().postRows("events", "{\"id\": 1, \"note\": \"kept\"}"));
        assertThat(gateway.count("events WHERE note = 'kept'")).isEqualTo(1);
    }
}
