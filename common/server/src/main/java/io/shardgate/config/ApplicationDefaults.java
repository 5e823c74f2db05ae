package io.shardgate.config;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.env.DefaultPropertiesPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.io.support.PropertiesLoaderUtils;

/** Builds a Spring application with Shardgate's default properties, which any other property source overrides. */
public final class ApplicationDefaults {
    private ApplicationDefaults() {}

    public static SpringApplicationBuilder builder(Class<?> app, Map<String, Object> ownDefaults) {
        try {
            return new SpringApplicationBuilder(app)
                    .properties(PropertiesLoaderUtils.loadAllProperties("shardgate-defaults.properties"))
                    .properties(ownDefaults)
                    .initializers(context -> defaultManagementAddress(context.getEnvironment()));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    /**
     * Makes a management port listen where the main port does, since Spring Boot would open it on every address. This
     * cannot be a plain default, because Spring Boot refuses the property when there is no such port.
     */
    private static void defaultManagementAddress(ConfigurableEnvironment environment) {
        if (ManagementPortType.get(environment) == ManagementPortType.DIFFERENT) {
            DefaultPropertiesPropertySource.addOrMerge(
                    Map.of("management.server.address", "${server.address}"), environment.getPropertySources());
        }
    }
}
