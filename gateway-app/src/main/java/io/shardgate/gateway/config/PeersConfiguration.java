package io.shardgate.gateway.config;

import io.shardgate.client.NodeClientCredentials;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.config.OwnUrl;
import io.shardgate.config.ZooKeeperProperties;
import io.shardgate.gateway.delivery.admin.AllParkedPieces;
import io.shardgate.gateway.delivery.admin.AllQueues;
import io.shardgate.gateway.delivery.admin.AllReceipts;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.background.SendSwitches;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.background.StoredSendSwitches;
import io.shardgate.gateway.peers.GatewayDirectory;
import io.shardgate.gateway.peers.GatewayTransport;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.gateway.peers.HttpGatewayTransport;
import io.shardgate.gateway.peers.ZooKeeperGatewayDirectory;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.io.DataFolder;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans with which a gateway finds and calls the others. Without a ZooKeeper it knows of none. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(GatewayProperties.class)
class PeersConfiguration {
    @Bean
    GatewayDirectory gatewayDirectory(
            ObjectProvider<ZnodeStore> zooKeeper,
            DataFolder folder,
            QueueStore queues,
            Clock clock,
            Scheduler scheduler)
            throws IOException {
        ZnodeStore znodes = zooKeeper.getIfAvailable();
        if (znodes == null) {
            return GatewayDirectory.NONE;
        }
        ZooKeeperGatewayDirectory directory = new ZooKeeperGatewayDirectory(
                znodes, folder.id(), folder.resolve("gateways.json"), queues::isRetired, clock, scheduler);
        directory.start();
        return directory;
    }

    @Bean
    GatewayTransport gatewayTransport(ObjectProvider<NodeClientCredentials> credentials, Scheduler scheduler) {
        NodeClientCredentials given = credentials.getIfAvailable();
        return given == null ? GatewayTransport.NONE : new HttpGatewayTransport(given, scheduler);
    }

    @Bean
    Gateways gateways(DataFolder folder, GatewayDirectory directory, GatewayTransport transport, Scheduler scheduler) {
        return new Gateways(folder.id(), directory, transport, scheduler);
    }

    /** A management port's server has a namespace, and is not the one to call. */
    @Bean
    ApplicationListener<WebServerInitializedEvent> announcing(
            Gateways gateways, GatewayProperties gateway, ServerProperties server) {
        return event -> {
            if (event.getApplicationContext().getServerNamespace() == null) {
                gateways.announce(
                        OwnUrl.of(gateway.url(), server, event.getWebServer().getPort()));
            }
        };
    }

    /** Sends may have been stopped while this gateway was down, so one that has queued rows asks before it sends. */
    @Bean
    @Nullable
    StoredSendSwitches storedSendSwitches(
            SendSwitches switches,
            ObjectProvider<ZnodeStore> zooKeeper,
            ZooKeeperProperties properties,
            QueueStore queues,
            Scheduler scheduler) {
        ZnodeStore znodes = zooKeeper.getIfAvailable();
        if (znodes == null) {
            return null;
        }
        StoredSendSwitches stored = new StoredSendSwitches(switches, znodes, scheduler);
        boolean hasRows = !queues.all().stream().allMatch(ShardQueue::isEmpty);
        stored.start(Deadline.after(hasRows ? properties.joinTimeout() : Duration.ZERO));
        return stored;
    }

    @Bean
    AllQueues allQueues(QueueAdmin own, SenderSupervisor senders, ClusterView cluster, Gateways gateways) {
        return new AllQueues(own, senders, cluster, gateways);
    }

    @Bean
    AllParkedPieces allParkedPieces(ParkedPieceAdmin own, Gateways gateways) {
        return new AllParkedPieces(own, gateways);
    }

    @Bean
    AllReceipts allReceipts(ReceiptStore own, Gateways gateways) {
        return new AllReceipts(own, gateways);
    }

    @Bean
    DrainOnShutdown.Listener leavingTheDirectory(GatewayDirectory directory, QueueDrainer drainer) {
        return () -> {
            if (drainer.holdsNoRows()) {
                directory.leave();
            }
        };
    }
}
