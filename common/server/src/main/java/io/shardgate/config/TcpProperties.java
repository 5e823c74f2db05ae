package io.shardgate.config;

import io.shardgate.http.server.ThreadQuotas;
import io.shardgate.tcp.TcpLimits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code shardgate.tcp} properties, for ClickHouse's native protocol.
 *
 * @param port null to turn the protocol off, or 0 for any free port
 * @param maxQueries as many as HTTP's statements unless given
 */
@ConfigurationProperties("shardgate.tcp")
public record TcpProperties(
        @Nullable Integer port,
        @DefaultValue("4096") int maxConnections,
        @Nullable Integer maxQueries,
        @DefaultValue("10s") Duration helloTimeout,
        @DefaultValue("5m") Duration stallTimeout,
        @DefaultValue("1h") Duration idleTimeout) {
    public TcpProperties {
        check(port == null || (port >= 0 && port <= 0xFFFF), "port must be from 0 to 65535");
        check(maxConnections > 0, "max-connections must be at least 1");
        check(maxQueries == null || maxQueries > 0, "max-queries must be at least 1");
        check(helloTimeout.toMillis() > 0, "hello-timeout must be positive");
        check(stallTimeout.toMillis() > 0, "stall-timeout must be positive");
        check(idleTimeout.toMillis() > 0, "idle-timeout must be positive");
    }

    TcpLimits limits(ThreadQuotas http, long bodyBytes) {
        return new TcpLimits(
                maxConnections,
                maxQueries == null ? http.statements() : maxQueries,
                bodyBytes,
                helloTimeout,
                stallTimeout,
                idleTimeout);
    }

    private static void check(boolean isValid, String rule) {
        if (!isValid) {
            throw new IllegalArgumentException("shardgate.tcp." + rule);
        }
    }
}
