package io.shardgate.gateway.config;

import io.shardgate.gateway.peers.ActivityOfAllGateways;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.querylog.Activity;
import io.shardgate.querylog.LocalActivity;
import io.shardgate.querylog.ProcessList;
import io.shardgate.querylog.QueryLog;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A gateway shows the statements of all gateways. */
@Configuration(proxyBeanMethods = false)
class GatewayActivityConfiguration {
    @Bean
    Activity activity(ProcessList processes, QueryLog log, Gateways gateways) {
        return new ActivityOfAllGateways(
                gateways,
                new LocalActivity(processes, log, () -> gateways.self().name()));
    }
}
