package io.shardgate.gateway;

import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.MemberRole;
import io.shardgate.concurrent.Deadline;
import io.shardgate.config.ApplicationDefaults;
import io.shardgate.config.ClusterProperties;
import io.shardgate.config.CommonConfiguration;
import io.shardgate.config.ZooKeeperProperties;
import io.shardgate.gateway.coordination.WeightChangeCoordinator;
import io.shardgate.io.DataFolder;
import java.util.Map;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The gateway's Spring Boot application. Its other beans are declared in the {@code config} package. */
@SpringBootApplication(proxyBeanMethods = false)
@Import(CommonConfiguration.class)
public class GatewayApplication {

    public static void main(String[] arguments) {
        builder().run(arguments);
    }

    public static SpringApplicationBuilder builder() {
        return ApplicationDefaults.builder(
                GatewayApplication.class,
                Map.of(
                        "spring.application.name",
                        "shardgate-gateway",
                        "server.port",
                        8123,
                        "shardgate.data-dir",
                        "data/gateway"));
    }

    @Bean
    DataFolder.Owner owner(ClusterProperties cluster) {
        return DataFolder.Owner.gateway(cluster.name());
    }

    /** Containers and pods have their name in {@code HOSTNAME}. */
    @Bean
    MemberRole.Gateway role(ClusterProperties cluster, DataFolder folder, @Value("${HOSTNAME:}") String host) {
        return new MemberRole.Gateway((host.isEmpty() ? "" : host + ":") + folder.resolve(""), cluster.definition());
    }

    /**
     * Joins the cluster before the port opens, because the local copy of the schema may lack tables and columns that
     * were created while the gateway was down.
     */
    @Bean
    SmartInitializingSingleton joining(
            ClusterMembership membership,
            MemberRole.Gateway role,
            WeightChangeCoordinator coordinator,
            ZooKeeperProperties zooKeeper) {
        return () -> {
            membership.join(role);
            Deadline deadline = Deadline.after(zooKeeper.joinTimeout());
            membership.awaitJoined(deadline);
            coordinator.awaitSettled(deadline);
        };
    }
}
