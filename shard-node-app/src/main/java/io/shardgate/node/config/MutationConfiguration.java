package io.shardgate.node.config;

import io.shardgate.concurrent.Scheduler;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.mutation.MutationRunner;
import io.shardgate.node.mutation.MutationService;
import io.shardgate.node.mutation.MutationStatus;
import io.shardgate.node.store.NodeStores;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Creates the services and the jobs that run mutations. */
@Configuration(proxyBeanMethods = false)
class MutationConfiguration {
    @Bean
    MutationService mutationService(NodeStores stores) {
        return new MutationService(stores);
    }

    @Bean
    MutationStatus mutationStatus(NodeStores stores) {
        return new MutationStatus(stores);
    }

    @Bean(initMethod = "start")
    MutationRunner replicatedMutations(@Qualifier("replicatedMerges") MergeScheduler merges, Scheduler scheduler) {
        return new MutationRunner(merges, scheduler);
    }

    @Bean(initMethod = "start")
    MutationRunner localMutations(@Qualifier("localMerges") MergeScheduler merges, Scheduler scheduler) {
        return new MutationRunner(merges, scheduler);
    }
}
