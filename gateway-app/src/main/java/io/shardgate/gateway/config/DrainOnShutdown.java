package io.shardgate.gateway.config;

import io.shardgate.gateway.coordination.WeightChangeCoordinator;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import java.time.Duration;
import org.springframework.context.SmartLifecycle;

/** Runs once the web server has finished its requests, since a lower phase stops later. */
final class DrainOnShutdown implements SmartLifecycle {
    private final QueueDrainer drainer;
    private final WeightChangeCoordinator coordinator;
    private final Duration patience;
    private volatile boolean isRunning;

    DrainOnShutdown(QueueDrainer drainer, WeightChangeCoordinator coordinator, Duration patience) {
        this.coordinator = coordinator;
        this.drainer = drainer;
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
        drainer.drainFor(patience);
        coordinator.leave();
    }
}
