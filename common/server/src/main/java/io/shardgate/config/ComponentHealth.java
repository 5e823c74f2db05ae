package io.shardgate.config;

import java.util.List;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;

/** Builds the {@link Health} of an Actuator component from its problems. Without problems, the component is up. */
public final class ComponentHealth {
    /** Something needs attention, but the process still does its job, so the HTTP status stays 200. */
    private static final Status DEGRADED = new Status("DEGRADED");

    private ComponentHealth() {}

    public static Health degradedBy(List<String> problems) {
        return of(DEGRADED, problems);
    }

    public static Health downFor(List<String> problems) {
        return of(Status.DOWN, problems);
    }

    private static Health of(Status status, List<String> problems) {
        return problems.isEmpty()
                ? Health.up().build()
                : Health.status(status).withDetail("problems", problems).build();
    }
}
