package io.shardgate.e2e.suite;

import io.shardgate.e2e.fixture.Producer;
import java.io.IOException;

/** Three shards of two replicas, a gateway, ZooKeeper and Kafka, however they are run. */
interface Deployment {
    /** In the test's own database. */
    Producer gateway();

    Producer node(int shard, int replica);

    /** Runs the action while both replicas of a shard are down. */
    void withoutShard(int shard, Runnable action);

    void withoutZooKeeper(Runnable action) throws IOException;

    /** On the same data folder. */
    void restartGateway();

    /** Where the test reaches the broker. */
    String kafka();

    /** Starts another gateway, which reads the topic into {@code events} until it is closed. */
    AutoCloseable read(String topic);
}
