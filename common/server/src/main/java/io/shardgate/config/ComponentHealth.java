package io.shardgate.config;

import java.util.List;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;

/** Health that names its reasons. */
public final class ComponentHealth {
    /** Something needs attention, yet the process does its job: the HTTP status stays 200. */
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
