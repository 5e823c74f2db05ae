package io.shardgate.security.reload;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.ConfigTreePropertySource;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/**
 * What a start of the process would find in its configuration now.
 *
 * @param contents the properties of each file and config tree, by which two readings are compared
 */
record ConfigurationFiles(ConfigurableEnvironment environment, List<Map<String, String>> contents) {
    /** Has Spring Boot find and read the files anew. The arguments and variables stay, and still override them. */
    static ConfigurationFiles read(ConfigurableEnvironment running) {
        ConfigurableEnvironment fresh = new AbstractEnvironment() {};
        running.getPropertySources().stream()
                .filter(source -> !isFromFiles(source)
                        && !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
                .forEach(fresh.getPropertySources()::addLast);
        ConfigDataEnvironmentPostProcessor.applyTo(fresh);
        return of(fresh);
    }

    static ConfigurationFiles of(ConfigurableEnvironment environment) {
        return new ConfigurationFiles(
                environment,
                environment.getPropertySources().stream()
                        .filter(ConfigurationFiles::isFromFiles)
                        .map(source -> propertiesOf((EnumerablePropertySource<?>) source))
                        .toList());
    }

    /** The contents hold secrets. */
    @Override
    public String toString() {
        return contents.size() + " files";
    }

    private static boolean isFromFiles(PropertySource<?> source) {
        return source instanceof OriginTrackedMapPropertySource || source instanceof ConfigTreePropertySource;
    }

    private static Map<String, String> propertiesOf(EnumerablePropertySource<?> source) {
        Map<String, String> properties = new HashMap<>();
        for (String name : source.getPropertyNames()) {
            properties.put(name, String.valueOf(source.getProperty(name)));
        }
        return properties;
    }
}
