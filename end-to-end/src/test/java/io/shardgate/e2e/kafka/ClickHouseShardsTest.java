package io.shardgate.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.client.NoResponseException;
import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.client.Row;
import io.shardgate.local.ClusterMember;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A Kafka source whose shards are ClickHouse servers, read by gateways without ZooKeeper. */
@Tag("slow")
class ClickHouseShardsTest {
    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    @RegisterExtension
    final BeforeEachCallback naming = context -> this.topic = Broker.sharedIn(context)
            .topic("clickhouse-" + context.getRequiredTestMethod().getName());

    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final CompletableFuture<Integer> lateCode = new CompletableFuture<>();
    private Topic topic;

    @AfterEach
    void release() {
        released.complete(true);
    }

    @Test
    void aRangeIsTakenOverWhileOneAnswerIsLostAndOneInsertIsLate() {
        cluster.createTables("events", """
                id UInt64, tag String DEFAULT hex(MD5(toString(id))), time DateTime64(3) DEFAULT now64(),
                _offset UInt64 EPHEMERAL, position UInt64 DEFAULT _offset""", "cityHash64(id)");
        cluster.onEachServer(
                "CREATE TABLE copies (id UInt64) ENGINE = MergeTree ORDER BY id SETTINGS " + ClickHouseCluster.WINDOW);
        cluster.onEachServer("CREATE MATERIALIZED VIEW copying TO copies AS SELECT id FROM events_local");
        topic.create(1).send("{\"id\":0,\"tag\":\"given\"}");
        topic.sendIds(1, 600);

        ClusterMember dying = gateway("dying", Map.of())
                .with(ClickHouseClient.class, new StallingClient())
                .start();
        await().until(() ->
                cluster.shard(1).count("copies") > 0 && cluster.shard(3).count("copies") > 0);
        dying.close();
        assertThat(topic.committed()).isZero();
        topic.sendIds(600, 1000);
        cluster.onEachServer("ALTER TABLE events_local ADD COLUMN later UInt32 DEFAULT rand()");
        cluster.onEachServer("ALTER TABLE events ADD COLUMN later UInt32 DEFAULT rand()");

        gateway("next", Map.of("spring.kafka.consumer.max-poll-records", 7)).start();
        topic.awaitCommitted(1000);
        released.complete(true);

        assertThat(lateCode.join()).as("SESSION_NOT_FOUND").isEqualTo(372);
        assertThat(cluster.shard(1).run("""
                SELECT count(), uniqExact(id), countIf(cityHash64(id) % 3 + 1 != _shard_num), countIf(position != id),
                    countIf(tag != hex(MD5(toString(id)))), uniqExactIf(time, id < 600) FROM events""")).isEqualTo("1000\t1000\t0\t0\t1\t1");
        for (int shard = 1; shard <= ClickHouseCluster.SHARDS; shard++) {
            assertThat(cluster.shard(shard).count("copies"))
                    .isEqualTo(cluster.shard(shard).count("events_local"));
        }
    }

    @Test
    void refusedRecordsAreDeadLetteredAndAFailingViewWaitsForTheOperator() {
        // The gateway does not know this function, so only ClickHouse can find the faults.
        cluster.onEachServer("""
                CREATE TABLE events_local (id UInt64, day UInt64 MATERIALIZED bitRotateLeft(id, 1),
                    CONSTRAINT lucky CHECK bitRotateLeft(id, 1) != 26)
                ENGINE = MergeTree PARTITION BY if(id < 330, day, 0) ORDER BY id SETTINGS\s""" + ClickHouseCluster.WINDOW);
        cluster.onEachServer(
                "CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)");
        cluster.onEachServer(
                "CREATE TABLE copies (id UInt64) ENGINE = MergeTree ORDER BY id SETTINGS " + ClickHouseCluster.WINDOW);
        cluster.onEachServer(
                "CREATE MATERIALIZED VIEW copying TO copies AS SELECT id + throwIf(id = 330) AS id FROM events_local");
        Topic dead = topic.create(1).deadLetters().create(1);
        topic.sendIds(0, 330);

        Producer gateway = Producer.of(
                gateway("only", Map.of("dead-letter-topic", dead.name())).start(), cluster.database());
        topic.awaitCommitted(330);
        assertThat(cluster.shard(1).run("SELECT count(), uniqExact(id), countIf(id = 13) FROM events"))
                .isEqualTo("329\t329\t0");
        assertThat(dead.records()).singleElement().satisfies(letter -> {
            assertThat(letter.value()).asString(UTF_8).isEqualTo("{\"id\":13}");
            assertThat(letter.headers().lastHeader("shardgate-reason").value())
                    .asString(UTF_8)
                    .contains("Shard 2", "lucky");
        });

        topic.sendIds(330, 331);
        Matcher route = await().until(
                        () -> Pattern.compile("while pushing to view.*(/api/v1/kafka/paused/\\w+)/")
                                .matcher(gateway.get("/api/v1/kafka/consumers").toString()),
                        Matcher::find);
        assertThat(gateway.call("POST", "/api/v1/kafka/paused/other/skip").statusCode())
                .isEqualTo(404);
        assertThat(gateway.call("POST", route.group(1) + "/skip").statusCode()).isEqualTo(202);
        topic.awaitCommitted(331);
        assertThat(cluster.shard(1).number("SELECT count() FROM events WHERE id = 330"))
                .isLessThanOrEqualTo(1);
    }

    private ClusterMember gateway(String name, Map<String, ?> properties) {
        ClusterMember member = cluster.newGateway(name);
        topic.into(cluster.database() + ".events", properties).forEach(member::with);
        return member;
    }

    /** Holds the insert for shard 2 and the answer of shard 3 until the test releases them. */
    private final class StallingClient implements ClickHouseClient {
        private final ClickHouseClient real;

        StallingClient() {
            cluster.gateway();
            real = cluster.gatewayMember().bean(ClickHouseClient.class);
        }

        @Override
        public List<Row> query(URI server, String sql, Map<String, ?> parameters, Map<String, String> settings)
                throws NoResponseException, ClickHouseException {
            return real.query(server, sql, parameters, settings);
        }

        @Override
        public void insert(URI server, InsertRequest request, BooleanSupplier shouldCancel)
                throws NoResponseException, ClickHouseException {
            if (server.equals(cluster.server(2).url())) {
                released.join();
                try {
                    real.insert(server, request, () -> false);
                } catch (ClickHouseException refusal) {
                    lateCode.complete(refusal.code());
                    throw refusal;
                } finally {
                    lateCode.complete(0);
                }
                return;
            }
            real.insert(server, request, shouldCancel);
            if (server.equals(cluster.server(3).url())) {
                released.join();
            }
        }
    }
}
