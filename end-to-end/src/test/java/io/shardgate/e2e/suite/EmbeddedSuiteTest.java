package io.shardgate.e2e.suite;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.kafka.Broker;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class EmbeddedSuiteTest extends ClusterSuite implements Deployment {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Broker broker;

    @RegisterExtension
    final BeforeEachCallback sharedBroker = context -> broker = Broker.sharedIn(context);

    @Override
    Deployment cluster() {
        return this;
    }

    @Override
    public Producer gateway() {
        return cluster.gateway();
    }

    @Override
    public Producer node(int shard, int replica) {
        return cluster.node(shard, replica);
    }

    @Override
    public void withoutShard(int shard, Runnable action) {
        cluster.stopShard(shard);
        action.run();
        cluster.startShard(shard);
    }

    @Override
    public void withoutZooKeeper(Runnable action) throws IOException {
        cluster.local().zooKeeper().stop();
        action.run();
        cluster.local().zooKeeper().start();
    }

    @Override
    public void restartGateway() {
        cluster.local().gateway().close();
        cluster.local().gateway().start();
    }

    @Override
    public String kafka() {
        return broker.address();
    }

    @Override
    public AutoCloseable read(String topic) {
        return cluster.local()
                .gateway(topic + "-reader")
                .with("spring.kafka.bootstrap-servers", kafka())
                .with("shardgate.kafka.sources[0].topics", topic)
                .with("shardgate.kafka.sources[0].table", cluster.database() + ".events")
                .start();
    }
}
