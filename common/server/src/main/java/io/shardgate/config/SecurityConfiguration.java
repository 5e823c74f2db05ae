package io.shardgate.config;

import io.shardgate.auth.ClusterSecret;
import io.shardgate.auth.PasswordAuthenticator;
import io.shardgate.client.NodeClientCredentials;
import io.shardgate.error.ErrorCode;
import io.shardgate.security.AllowedHosts;
import io.shardgate.security.Guard;
import java.net.InetAddress;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.ssl.SSLContexts;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Refuses to start a process that would be open by accident. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(SecurityProperties.class)
class SecurityConfiguration {
    private final SecurityProperties security;
    private final ServerProperties server;
    private final ClusterSecret secret;

    SecurityConfiguration(SecurityProperties security, ServerProperties server, Environment environment) {
        this.security = security;
        this.server = server;
        secret = new ClusterSecret(security.clusterSecret());
        InetAddress address = server.getAddress();
        if (isForLoopbackOnly() && (address == null || !address.isLoopbackAddress())) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "server.address is not loopback, and anyone who reaches it could drop"
                            + " every table. Set shardgate.security.users and cluster-secret, or else allow-anonymous=true");
        }
        if (!security.users().isEmpty() && !secret.isSet()) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "With users, set shardgate.security.cluster-secret too: /internal would be a way past them");
        }
        if (ManagementPortType.get(environment) == ManagementPortType.DIFFERENT) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "management.server.port is not supported, since no credentials would be checked there");
        }
    }

    @Bean
    FilterRegistrationBean<Guard> guard(@Qualifier("handlerExceptionResolver") HandlerExceptionResolver failures) {
        PasswordAuthenticator authenticator = new PasswordAuthenticator(security.users().entrySet().stream()
                .map(user -> user.getValue().named(user.getKey()))
                .toList());
        AllowedHosts hosts = isForLoopbackOnly() || !security.allowedHosts().isEmpty()
                ? AllowedHosts.loopbackAnd(security.allowedHosts())
                : AllowedHosts.ANY;
        FilterRegistrationBean<Guard> registration =
                new FilterRegistrationBean<>(new Guard(authenticator, secret, hosts, failures));
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE + 1);
        return registration;
    }

    @Bean
    NodeClientCredentials peerCredentials(SslBundles bundles) {
        Ssl ssl = server.getSsl();
        String bundle = security.peerBundle() == null && ssl != null ? ssl.getBundle() : security.peerBundle();
        // Looked up for each connection, so that a bundle which has been reloaded takes effect.
        Supplier<SSLContext> tls = bundle == null
                ? SSLContexts::createSystemDefault
                : () -> bundles.getBundle(bundle).createSslContext();
        if (bundle != null) {
            bundles.getBundle(bundle);
        }
        return new NodeClientCredentials(secret, tls);
    }

    private boolean isForLoopbackOnly() {
        return security.users().isEmpty() && !security.allowAnonymous();
    }
}
