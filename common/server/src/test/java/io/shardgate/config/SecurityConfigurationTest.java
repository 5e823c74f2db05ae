package io.shardgate.config;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.auth.UserRole;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.util.unit.DataSize;

/** No server is started here, so a check that failed would open no port. */
class SecurityConfigurationTest {
    private static final SecurityProperties NO_USERS =
            new SecurityProperties(Map.of(), List.of(), false, List.of(), null);

    private final ServerProperties server = new ServerProperties();
    private final StandardEnvironment environment = new StandardEnvironment();

    @Test
    void withoutUsersOnlyLoopbackWillDo() {
        assertThatThrownBy(() -> configure(NO_USERS)).hasMessageContaining("server.address is not loopback");

        server.setAddress(new InetSocketAddress(0).getAddress());
        assertThatThrownBy(() -> configure(NO_USERS)).hasMessageContaining("server.address is not loopback");

        server.setAddress(InetAddress.getLoopbackAddress());
        assertThatCode(() -> configure(NO_USERS)).doesNotThrowAnyException();
    }

    @Test
    void usersOrAnExplicitWishAllowAnyAddress() {
        SecurityProperties.Entry user = new SecurityProperties.Entry(
                "0".repeat(64), null, Set.of(UserRole.READ), null, new QuotaProperties(0, DataSize.ofBytes(0)));

        assertThatCode(() -> {
                    configure(new SecurityProperties(Map.of(), List.of(), true, List.of(), null));
                    configure(new SecurityProperties(
                            Map.of("ann", user), List.of("x".repeat(16)), false, List.of(), null));
                })
                .doesNotThrowAnyException();
    }

    @Test
    void withoutUsersTheManagementPortMustBeOnLoopbackToo() {
        server.setAddress(InetAddress.getLoopbackAddress());
        Map<String, Object> properties = new HashMap<>(Map.of("management.server.port", 9000));
        environment.getPropertySources().addFirst(new MapPropertySource("test", properties));

        properties.put("management.server.address", "0.0.0.0");
        assertThatThrownBy(() -> configure(NO_USERS)).hasMessageContaining("management.server.address is not loopback");

        properties.put("management.server.address", "127.0.0.1");
        assertThatCode(() -> configure(NO_USERS)).doesNotThrowAnyException();
    }

    private SecurityConfiguration configure(SecurityProperties security) {
        return new SecurityConfiguration(security, server, environment);
    }
}
