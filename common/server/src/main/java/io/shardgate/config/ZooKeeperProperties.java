package io.shardgate.config;

import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.cluster.zookeeper.ZooKeeperTls;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundles;

/**
 * The {@code shardgate.zookeeper} properties.
 *
 * @param joinTimeout how long a starting gateway waits for the schema, before it uses its local copy
 * @param password closes the cluster's znodes to clients that do not have it
 * @param bundle the SSL bundle that turns TLS on
 */
@ConfigurationProperties("shardgate.zookeeper")
public record ZooKeeperProperties(
        @DefaultValue("127.0.0.1:2181") String connect,
        @DefaultValue("10s") Duration sessionTimeout,
        @DefaultValue("3s") Duration joinTimeout,
        @DefaultValue("") String password,
        @DefaultValue("") String bundle) {
    /** Starts a client whose znodes are below the root of this name. */
    public CuratorZnodeStore open(SslBundles bundles, List<String> rootName) {
        return new CuratorZnodeStore(
                connect, sessionTimeout, password, bundle.isEmpty() ? null : tls(bundles), rootName);
    }

    private ZooKeeperTls tls(SslBundles bundles) {
        // An unknown name or an unreadable file fails here, at startup, and not at each connection.
        bundles.getBundle(bundle).createSslContext();
        return new ZooKeeperTls(
                () -> bundles.getBundle(bundle).getManagers().getKeyManagers(),
                () -> bundles.getBundle(bundle).getManagers().getTrustManagers());
    }

    @Override
    public String toString() {
        return connect;
    }
}
