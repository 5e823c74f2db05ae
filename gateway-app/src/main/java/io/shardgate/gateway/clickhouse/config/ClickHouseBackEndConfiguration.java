package io.shardgate.gateway.clickhouse.config;

import io.shardgate.client.HttpConnections;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.HttpClickHouseClient;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.io.DataFolder;
import java.time.Clock;
import java.util.List;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** The back end whose shards are ClickHouse servers: the beans on which its other configuration classes build. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.CLICKHOUSE)
@EnableConfigurationProperties(ClickHouseProperties.class)
class ClickHouseBackEndConfiguration {
    private final ClickHouseProperties clickHouse;

    ClickHouseBackEndConfiguration(ClickHouseProperties clickHouse, Environment environment) {
        this.clickHouse = clickHouse;
        for (String name : List.of("shard-weights", "revision", "internal-replication", "aliases")) {
            String property = "shardgate.cluster." + name;
            if (!Binder.get(environment)
                    .bind(property, Bindable.listOf(String.class))
                    .orElse(List.of())
                    .isEmpty()) {
                throw ErrorCode.BAD_ARGUMENTS.exception(property + " cannot be set with shardgate.clickhouse.urls,"
                        + " because ClickHouse's system.clusters defines the cluster. Remove it");
            }
        }
    }

    @Bean
    DataFolder.Owner owner() {
        return DataFolder.Owner.gatewayToClickHouse(clickHouse.cluster());
    }

    /** There are no members whose clocks could outvote this machine's. */
    @Bean
    Clock clock() {
        return Clock.systemUTC();
    }

    @Bean
    HttpConnections clickHouseConnections(SslBundles bundles, Scheduler scheduler) {
        return new HttpConnections(clickHouse.tls(bundles), scheduler);
    }

    @Bean
    ClickHouseClient clickHouseClient(HttpConnections connections) {
        return new HttpClickHouseClient(connections, clickHouse.user(), clickHouse.password());
    }
}
