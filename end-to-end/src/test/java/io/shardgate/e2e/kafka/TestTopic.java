package io.shardgate.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.PrometheusScrape;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.ClusterMember;
import java.time.Clock;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives each test a topic's name on a broker that all share, and gateways that read it. Register it after the cluster. */
final class TestTopic implements BeforeEachCallback {
    private final TestCluster cluster;
    private final Function<ExtensionContext, Broker> broker;
    private Topic topic;
    private int gateways;

    TestTopic(TestCluster cluster) {
        this(cluster, Broker::sharedIn);
    }

    /** On a broker of the test's own. */
    TestTopic(TestCluster cluster, Function<ExtensionContext, Broker> broker) {
        this.cluster = cluster;
        this.broker = broker;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        topic = broker.apply(context).topic(cluster.database());
    }

    /** Yet to be created. */
    Topic topic() {
        return topic;
    }

    /** Starts a gateway that reads the topic into {@code events}. */
    Reader read(Map<String, ?> properties) {
        return read(properties, member -> {});
    }

    Reader read(Map<String, ?> properties, Consumer<ClusterMember> preparation) {
        ClusterMember member = cluster.local()
                .gateway(cluster.database() + "-reader" + ++gateways)
                .with(Clock.class, cluster.clock());
        topic.into(cluster.database() + ".events", properties).forEach(member::with);
        preparation.accept(member);
        return new Reader(member.start(), Producer.of(member, cluster.database()));
    }

    /** A gateway with a source. */
    record Reader(ClusterMember member, Producer client) {
        String status(String columns) {
            return client.run("SELECT " + columns + " FROM system.kafka_consumers WHERE gateway = '"
                    + member.url().getAuthority()
                    + "' ORDER BY partition_id SETTINGS skip_unavailable_shards = 1 FORMAT TSVRaw");
        }

        void awaitStatus(String columns, String expected) {
            await().untilAsserted(() -> assertThat(status(columns)).isEqualTo(expected));
        }

        void awaitPause(String... reason) {
            await().untilAsserted(() -> assertThat(status("pause_reason")).contains(reason));
        }

        String health() {
            return client.get("/actuator/health").at("/components/kafka").toString();
        }

        double metric(String name) {
            return PrometheusScrape.of(client).sum("shardgate_kafka_" + name);
        }

        void stop() {
            member.close();
        }
    }
}
