package io.shardgate.node.config;

import io.shardgate.concurrent.Scheduler;
import io.shardgate.io.DataFolder;
import io.shardgate.node.backup.NodeRestorer;
import io.shardgate.node.backup.SnapshotLeases;
import io.shardgate.node.store.NodeStores;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Creates the services with which a node takes part in backups and restores. */
@Configuration(proxyBeanMethods = false)
class BackupConfiguration {
    @Bean
    SnapshotLeases snapshotLeases(NodeStores stores, DataFolder.Owner self, DataFolder folder, Scheduler scheduler) {
        return new SnapshotLeases(stores, self.shard(), self.replica(), folder.scratch(), scheduler);
    }

    @Bean
    NodeRestorer restorer(NodeStores stores, DataFolder folder) {
        return new NodeRestorer(stores, folder.scratch());
    }
}
