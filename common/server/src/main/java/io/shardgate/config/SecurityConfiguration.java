package io.shardgate.config;

import io.shardgate.auth.ClusterSecret;
import io.shardgate.auth.PasswordAuthenticator;
import io.shardgate.error.ErrorCode;
import io.shardgate.security.AllowedHosts;
import io.shardgate.security.PassThroughFirewall;
import io.shardgate.security.SecurityFilterChains;
import io.shardgate.security.UserAuthenticationManager;
import jakarta.servlet.ServletException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.config.observation.SecurityObservationSettings;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Sets up Spring Security from {@link SecurityProperties}, and refuses to start a process that would be open by
 * accident. A request goes through the first filter chain that matches it.
 */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(SecurityProperties.class)
class SecurityConfiguration {
    private final SecurityProperties security;
    private final ClusterSecret secret;

    SecurityConfiguration(SecurityProperties security, ServerProperties server, Environment environment) {
        this.security = security;
        secret = new ClusterSecret(security.clusterSecret());
        checkAddress("server.address", server.getAddress());
        if (ManagementPortType.get(environment) == ManagementPortType.DIFFERENT) {
            String property = "management.server.address";
            checkAddress(
                    property,
                    Binder.get(environment).bind(property, InetAddress.class).orElse(null));
        }
    }

    @Bean
    PasswordAuthenticator passwordAuthenticator(ConfigurableEnvironment environment) {
        return new PasswordAuthenticator(ConfiguredUsers.in(environment).accounts());
    }

    /** This bean also keeps Spring Boot from generating a default user. */
    @Bean
    AuthenticationManager authenticationManager(PasswordAuthenticator passwords) {
        return new UserAuthenticationManager(passwords);
    }

    @Bean
    SecurityFilterChains securityFilterChains(@Qualifier("handlerExceptionResolver") HandlerExceptionResolver errors) {
        AllowedHosts hosts = isForLoopbackOnly() || !security.allowedHosts().isEmpty()
                ? AllowedHosts.loopbackAnd(security.allowedHosts())
                : AllowedHosts.ANY;
        return new SecurityFilterChains(hosts, errors);
    }

    /** A cluster of nodes without a secret has no users either, so the last chain admits its processes too. */
    @Bean
    @Order(1)
    @Nullable
    SecurityFilterChain internalChain(SecurityFilterChains chains) {
        return secret.isSet() ? chains.forInternalRoutes(secret) : null;
    }

    @Bean
    @Order(2)
    @Nullable
    SecurityFilterChain pingChain(SecurityFilterChains chains) {
        return security.users().isEmpty() ? null : chains.forPings();
    }

    @Bean
    @Order(3)
    SecurityFilterChain mainChain(SecurityFilterChains chains, AuthenticationManager users) throws ServletException {
        return security.users().isEmpty() ? chains.forAnyone() : chains.forUsers(users);
    }

    @Bean
    HttpFirewall firewall() {
        return new PassThroughFirewall();
    }

    /** Spring Security would otherwise time its filters for every insert, and inserts have meters of their own. */
    @Bean
    static SecurityObservationSettings securityObservations() {
        return SecurityObservationSettings.noObservations();
    }

    /** @param address null where the server would listen on every address */
    private void checkAddress(String property, @Nullable InetAddress address) {
        if (isForLoopbackOnly() && (address == null || !address.isLoopbackAddress())) {
            throw ErrorCode.BAD_ARGUMENTS.exception(property + " is not loopback, and anyone who reaches it would be an"
                    + " admin. Set shardgate.security.users and cluster-secret, or else allow-anonymous=true");
        }
    }

    private boolean isForLoopbackOnly() {
        return security.users().isEmpty() && !security.allowAnonymous();
    }
}
