package io.shardgate.gateway.config;

import io.shardgate.gateway.delivery.admin.QueueDrainer;
import java.time.Duration;
import java.util.List;
import org.springframework.context.SmartLifecycle;

/**
 * Drains the queues when the gateway stops. Spring stops lower phases later, so this runs after the web server has
 * finished its requests.
 */
final class DrainOnShutdown implements SmartLifecycle {
    private final QueueDrainer drainer;
    private final List<Listener> listeners;
    private final Duration timeout;
    private volatile boolean isRunning;

    /** Is called when the draining has ended, whether or not the queues are empty. */
    interface Listener {
        void afterDrain();
    }

    DrainOnShutdown(QueueDrainer drainer, List<Listener> listeners, Duration timeout) {
        this.listeners = listeners;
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
        listeners.forEach(Listener::afterDrain);
    }
}
