package io.shardgate.node.config;

import io.shardgate.io.DataFolder;
import io.shardgate.querylog.Activity;
import io.shardgate.querylog.LocalActivity;
import io.shardgate.querylog.ProcessList;
import io.shardgate.querylog.QueryLog;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A node shows its own statements and no others. */
@Configuration(proxyBeanMethods = false)
class NodeActivityConfiguration {
    @Bean
    Activity activity(ProcessList processes, QueryLog log, DataFolder.Owner owner) {
        return new LocalActivity(processes, log, owner::replica);
    }
}
