package io.shardgate.gateway.config;

import io.shardgate.gateway.coordination.WeightChangeCoordinator;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import java.time.Duration;
import org.springframework.context.SmartLifecycle;

/**
 * Drains the queues when the gateway stops. Spring stops lower phases later, so this runs after the web server has
 * finished its requests.
 */
final class DrainOnShutdown implements SmartLifecycle {
    private final QueueDrainer drainer;
    private final WeightChangeCoordinator coordinator;
    private final Duration timeout;
    private volatile boolean isRunning;

    DrainOnShutdown(QueueDrainer drainer, WeightChangeCoordinator coordinator, Duration timeout) {
        this.coordinator = coordinator;
        this.drainer = drainer;
        this.timeout = timeout;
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
        drainer.drainFor(timeout);
        coordinator.leave();
    }
}
