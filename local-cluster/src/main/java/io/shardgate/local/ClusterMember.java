package io.shardgate.local;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.concurrent.Deadline;
import io.shardgate.config.TcpLifecycle;
import io.shardgate.error.ErrorCode;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** A gateway or a node of a local cluster: the app itself, in a Spring context of its own. */
public final class ClusterMember implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    static {
        // Several apps share this JVM's logging, so none of them may set it up.
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    }

    private final String name;
    private final Path folder;
    private final Supplier<SpringApplicationBuilder> app;
    private final Map<String, Object> properties = new LinkedHashMap<>();
    private final Map<Class<?>, ApplicationContextInitializer<GenericApplicationContext>> overrides = new HashMap<>();
    private volatile @Nullable ConfigurableApplicationContext context;

    public ClusterMember(String name, Path folder, Supplier<SpringApplicationBuilder> app, Map<String, ?> initial) {
        this.name = name;
        this.folder = folder;
        this.app = app;
        properties.put("shardgate.data-dir", folder);
        properties.putAll(initial);
    }

    public String name() {
        return name;
    }

    public Path folder() {
        return folder;
    }

    /** Sets a property for the next start. */
    public ClusterMember with(String property, Object value) {
        properties.put(property, value);
        return this;
    }

    /** Puts a bean in the place of the app's own, from the next start. */
    public <T> ClusterMember with(Class<T> type, T bean) {
        overrides.put(
                type, context -> context.registerBean(type, () -> bean, definition -> definition.setPrimary(true)));
        return this;
    }

    /** Starts the app, and returns once it answers, ready or not. */
    public void launch() {
        String[] arguments = properties.entrySet().stream()
                .map(each -> "--" + each.getKey() + "=" + each.getValue())
                .toArray(String[]::new);
        context = app.get()
                .initializers(overrides.values().toArray(ApplicationContextInitializer<?>[]::new))
                .registerShutdownHook(false)
                .logStartupInfo(false)
                .run(arguments);
    }

    /** Starts the app, and returns once it is ready for inserts. */
    public ClusterMember start() {
        launch();
        HealthIndicator readiness = context().getBean("insertsHealthIndicator", HealthIndicator.class);
        Deadline deadline = Deadline.after(PATIENCE);
        for (Health health = requireNonNull(readiness.health());
                !health.getStatus().equals(Status.UP);
                health = requireNonNull(readiness.health())) {
            if (deadline.hasPassed()) {
                throw ErrorCode.TIMEOUT_EXCEEDED.exception(name + " is not ready: " + health.getDetails());
            }
            Deadline.sleep(Duration.ofMillis(20));
        }
        return this;
    }

    public boolean isRunning() {
        return context != null;
    }

    public URI url() {
        return URI.create((Ssl.isEnabled(bean(ServerProperties.class).getSsl()) ? "https://" : "http://")
                + LocalCluster.HOST + ":" + context().getEnvironment().getProperty("local.server.port"));
    }

    /** The port of the native protocol. */
    public int tcpPort() {
        return bean(TcpLifecycle.class).server().orElseThrow().port();
    }

    public <T> T bean(Class<T> type) {
        return context().getBean(type);
    }

    public <T> Collection<T> beans(Class<T> type) {
        return context().getBeansOfType(type).values();
    }

    @Override
    public void close() {
        ConfigurableApplicationContext running = context;
        context = null;
        if (running != null) {
            MeterRegistry meters = running.getBean(MeterRegistry.class);
            running.close();
            // Micrometer leaves a listener in Logback, which would keep the whole app alive through its gauges.
            meters.clear();
        }
    }

    private ConfigurableApplicationContext context() {
        return requireNonNull(context, () -> name + " is not running");
    }
}
