package io.shardgate.gateway;

import io.shardgate.app.Applications;
import io.shardgate.app.ClusterProperties;
import io.shardgate.app.CommonConfiguration;
import io.shardgate.app.ZooKeeperProperties;
import io.shardgate.cluster.Membership;
import io.shardgate.cluster.Role;
import io.shardgate.disk.DataFolder;
import io.shardgate.gateway.coordination.Coordinator;
import io.shardgate.work.Deadline;
import java.util.Map;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

@SpringBootApplication(proxyBeanMethods = false)
@Import(CommonConfiguration.class)
public class GatewayApplication {

    public static void main(String[] arguments) {
        builder().run(arguments);
    }

    public static SpringApplicationBuilder builder() {
        return Applications.builder(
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
    Role.Gateway role(ClusterProperties cluster, DataFolder folder, @Value("${HOSTNAME:}") String host) {
        return new Role.Gateway((host.isEmpty() ? "" : host + ":") + folder.resolve(""), cluster.definition());
    }

    /** Before the port opens: the copy of the schema may lack tables and columns that came while the gateway was down. */
    @Bean
    SmartInitializingSingleton joining(
            Membership membership, Role.Gateway role, Coordinator coordinator, ZooKeeperProperties zooKeeper) {
        return () -> {
            membership.join(role);
            Deadline deadline = Deadline.after(zooKeeper.joinTimeout());
            membership.awaitJoined(deadline);
            coordinator.awaitSettled(deadline);
        };
    }
}
