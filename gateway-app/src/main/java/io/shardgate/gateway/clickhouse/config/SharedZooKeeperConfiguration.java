package io.shardgate.gateway.clickhouse.config;

import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.config.ClusterProperties;
import io.shardgate.config.ComponentHealth;
import io.shardgate.config.PeerCredentialsConfiguration;
import io.shardgate.config.ZooKeeperProperties;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import java.util.List;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** The ZooKeeper in which several gateways find each other, and share what retries and Kafka need. The property's default does not count. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.CLICKHOUSE)
@Conditional(SharedZooKeeperConfiguration.IsConfigured.class)
@Import(PeerCredentialsConfiguration.class)
class SharedZooKeeperConfiguration {
    static final class IsConfigured implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return !context.getEnvironment()
                    .getProperty("shardgate.zookeeper.connect", "")
                    .isBlank();
        }
    }

    @Bean
    CuratorZnodeStore znodeStore(
            ZooKeeperProperties zooKeeper,
            ClusterProperties cluster,
            ClickHouseProperties clickHouse,
            SslBundles bundles) {
        return zooKeeper.open(bundles, List.of("clickhouse", cluster.name(), clickHouse.cluster()));
    }

    @Bean
    HealthIndicator zooKeeperHealthIndicator(ZnodeStore znodes) {
        return () -> ComponentHealth.degradedBy(
                znodes.isConnected() ? List.of() : List.of(znodes.unreachable().message()));
    }
}
