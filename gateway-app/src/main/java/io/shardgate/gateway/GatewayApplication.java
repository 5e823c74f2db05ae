package io.shardgate.gateway;

import io.shardgate.config.ApplicationDefaults;
import io.shardgate.config.CommonConfiguration;
import java.util.Map;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Import;

/** The gateway's Spring Boot application. Its beans are declared in the {@code config} packages. */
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
}
