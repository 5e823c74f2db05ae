package io.shardgate.config;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code shardgate.zookeeper} properties.
 *
 * @param joinTimeout how long a starting gateway waits for the schema, before it uses its local copy
 * @param password closes the cluster's znodes to clients that do not have it
 */
@ConfigurationProperties("shardgate.zookeeper")
public record ZooKeeperProperties(
        @DefaultValue("127.0.0.1:2181") String connect,
        @DefaultValue("10s") Duration sessionTimeout,
        @DefaultValue("3s") Duration joinTimeout,
        @DefaultValue("") String password) {
    @Override
    public String toString() {
        return connect;
    }
}
