package io.shardgate.config;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.core.io.support.PropertiesLoaderUtils;

/** Builds an app with its defaults, which any of Spring's own property sources overrides. */
public final class ApplicationDefaults {
    private ApplicationDefaults() {}

    public static SpringApplicationBuilder builder(Class<?> app, Map<String, Object> ownDefaults) {
        try {
            return new SpringApplicationBuilder(app)
                    .properties(PropertiesLoaderUtils.loadAllProperties("shardgate-defaults.properties"))
                    .properties(ownDefaults);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
