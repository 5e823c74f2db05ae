package io.shardgate.config;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.auth.PasswordAuthenticator;
import io.shardgate.auth.User;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.http.ErrorResponseAdvice;
import io.shardgate.http.StatementRunner;
import io.shardgate.http.server.ThreadQuotas;
import io.shardgate.io.DataFolder;
import io.shardgate.querylog.ProcessList;
import io.shardgate.tcp.TcpServer;
import io.shardgate.tcp.TcpServices;
import java.net.InetSocketAddress;
import java.util.List;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.server.Shutdown;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Serves ClickHouse's native protocol with HTTP's address, TLS, users and statements. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(TcpProperties.class)
class TcpConfiguration {
    @Bean
    TcpServices tcpServices(
            SecurityProperties security,
            PasswordAuthenticator passwords,
            StatementRunner runner,
            MemoryBudget memory,
            ProcessList processes,
            DataFolder folder,
            ErrorResponseAdvice errors) {
        return new TcpServices(
                security.users().isEmpty() ? anyone -> User.UNRESTRICTED : passwords::authenticate,
                runner::connect,
                memory,
                folder.scratch(),
                processes,
                errors::count);
    }

    /** {@link SecurityConfiguration} has refused an address at which anyone would be an admin. */
    @Bean
    TcpLifecycle tcpLifecycle(
            TcpProperties tcp,
            ServerProperties http,
            SslBundles bundles,
            ThreadQuotas quotas,
            LimitProperties limits,
            TcpServices services,
            MeterRegistry meters) {
        Integer port = tcp.port();
        if (port == null) {
            return new TcpLifecycle(null, false);
        }
        TcpServer.Tls tls = TcpTls.of(http.getSsl(), bundles);
        TcpLifecycle lifecycle = new TcpLifecycle(
                () -> new TcpServer(
                        new InetSocketAddress(http.getAddress(), port),
                        tls,
                        tcp.limits(quotas, limits.body().toBytes()),
                        services),
                http.getShutdown() == Shutdown.GRACEFUL);
        Gauge.builder(
                        "shardgate.tcp.connections",
                        () -> lifecycle.server().map(TcpServer::connections).orElse(0))
                .description("Open connections of the native protocol")
                .register(meters);
        Gauge.builder(
                        "shardgate.tcp.queries",
                        () -> lifecycle.server().map(TcpServer::queries).orElse(0))
                .description("Queries and inserts of the native protocol that are under way")
                .register(meters);
        return lifecycle;
    }

    @Bean
    LivenessCheck tcpLiveness(TcpLifecycle tcp) {
        return () -> tcp.server().filter(TcpServer::hasFailed).isPresent()
                ? List.of("The native protocol's port accepts no more connections")
                : List.of();
    }
}
