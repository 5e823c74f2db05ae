package io.shardgate.gateway.config;

import io.shardgate.backup.HttpBackupClient;
import io.shardgate.client.CommandSender;
import io.shardgate.client.CommandTransport;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.gateway.backup.BackupCoordinator;
import io.shardgate.gateway.backup.RestoreCoordinator;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.gateway.kafka.KafkaIngestion;
import io.shardgate.gateway.kafka.checkpoint.ClusterCommits;
import io.shardgate.gateway.kafka.checkpoint.PositionCapture;
import io.shardgate.gateway.kafka.checkpoint.RestoredPositions;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.io.DataFolder;
import java.time.Clock;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans that take and restore backups of our own nodes. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.NODES)
class GatewayBackupConfiguration {
    @Bean(initMethod = "start")
    ClusterCommits kafkaCommits(
            KafkaIngestion kafka,
            BrokerMetadata metadata,
            ClusterView cluster,
            CuratorZnodeStore znodes,
            DataFolder folder,
            Scheduler scheduler) {
        return new ClusterCommits(kafka.sources(), metadata, cluster, znodes, folder.id(), scheduler);
    }

    @Bean
    DrainOnShutdown.Listener leavingKafkaCommits(ClusterCommits commits) {
        return commits::leave;
    }

    @Bean
    BackupCoordinator backups(
            ClusterView cluster,
            GatewayDrain drain,
            NodeClient client,
            ClusterCommits commits,
            Clock clock,
            Scheduler scheduler) {
        CommandSender sender = new CommandSender(cluster, CommandTransport.overHttp(client), scheduler);
        return new BackupCoordinator(
                cluster,
                drain,
                sender,
                replica -> new HttpBackupClient(sender, client, cluster, replica),
                (schema, database) -> new PositionCapture(() -> commits.read(database, schema), cluster, clock),
                clock);
    }

    @Bean
    RestoreCoordinator restores(
            ClusterMembership cluster,
            DdlExecutor ddl,
            GatewayDrain drain,
            NodeClient client,
            RestoredPositions positions,
            Clock clock,
            Scheduler scheduler) {
        CommandSender sender = new CommandSender(cluster, CommandTransport.overHttp(client), scheduler);
        return new RestoreCoordinator(
                cluster,
                ddl,
                drain,
                sender,
                replica -> new HttpBackupClient(sender, client, cluster, replica),
                positions,
                clock);
    }
}
