package io.shardgate.node;

import io.shardgate.cluster.Replica;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.MemberRole;
import io.shardgate.config.ApplicationDefaults;
import io.shardgate.config.ClusterProperties;
import io.shardgate.config.CommonConfiguration;
import io.shardgate.config.NodeClusterConfiguration;
import io.shardgate.config.OwnUrl;
import io.shardgate.io.DataFolder;
import io.shardgate.node.config.NodeProperties;
import java.util.Map;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** The Spring Boot application of a shard node, which is one replica of one shard. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(NodeProperties.class)
@Import({CommonConfiguration.class, NodeClusterConfiguration.class})
public class NodeApplication {
    public static void main(String[] arguments) {
        builder().run(arguments);
    }

    public static SpringApplicationBuilder builder() {
        return ApplicationDefaults.builder(
                NodeApplication.class,
                Map.of(
                        "spring.application.name",
                        "shardgate-node",
                        "server.port",
                        8124,
                        "shardgate.data-dir",
                        "data/node",
                        "management.endpoint.health.group.readiness.include",
                        "readinessState,inserts,fullReplica",
                        "management.metrics.tags.shard",
                        "${shardgate.node.shard}",
                        "management.metrics.tags.replica",
                        "${shardgate.node.replica}"));
    }

    @Bean
    DataFolder.Owner owner(ClusterProperties cluster, NodeProperties node) {
        return new DataFolder.Owner(cluster.name(), node.shard(), node.replica());
    }

    /**
     * Registers the node in ZooKeeper. This runs after the server has started, so that the registered address answers.
     */
    @Bean
    ApplicationRunner joining(
            ClusterMembership membership,
            NodeProperties node,
            DataFolder folder,
            ServerProperties server,
            Environment environment) {
        return arguments -> membership.join(new MemberRole.Node(new Replica(
                node.shard(),
                node.replica(),
                OwnUrl.of(node.url(), server, environment.getRequiredProperty("local.server.port", Integer.class)),
                folder.id())));
    }
}
