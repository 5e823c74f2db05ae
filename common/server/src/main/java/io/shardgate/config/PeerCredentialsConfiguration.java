package io.shardgate.config;

import io.shardgate.auth.ClusterSecret;
import io.shardgate.client.NodeClientCredentials;
import io.shardgate.error.ErrorCode;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** What a process needs that calls the cluster's other processes. */
@Configuration(proxyBeanMethods = false)
public class PeerCredentialsConfiguration {
    @Bean
    NodeClientCredentials nodeClientCredentials(
            SecurityProperties security, ServerProperties server, SslBundles bundles) {
        ClusterSecret secret = new ClusterSecret(security.clusterSecret());
        if (!security.users().isEmpty() && !secret.isSet()) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "With users, set shardgate.security.cluster-secret too: /internal would be a way past them");
        }
        Ssl ssl = server.getSsl();
        String bundle = security.peerBundle() == null && ssl != null ? ssl.getBundle() : security.peerBundle();
        return new NodeClientCredentials(secret, TlsContexts.of(bundles, bundle));
    }
}
