package io.shardgate.gateway;

import io.shardgate.gateway.coordination.Coordinator;
import io.shardgate.gateway.delivery.Drain;
import java.time.Duration;
import org.springframework.context.SmartLifecycle;

/** Runs once the web server has finished its requests, since a lower phase stops later. */
final class DrainOnShutdown implements SmartLifecycle {
    private final Drain drain;
    private final Coordinator coordinator;
    private final Duration patience;
    private volatile boolean isRunning;

    DrainOnShutdown(Drain drain, Coordinator coordinator, Duration patience) {
        this.coordinator = coordinator;
        this.drain = drain;
        this.patience = patience;
    }

    @Override
    public int getPhase() {
        return 0;
    }

    @Override
    public void start() {
        isRunning = true;
    }

    @Override
    public boolean isRunning() {
        return isRunning;
    }

    @Override
    public void stop() {
        isRunning = false;
        drain.attempt(patience);
        coordinator.leave();
    }
}
