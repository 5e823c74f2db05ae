package io.shardgate.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** Runs background tasks, at once or after a delay. The simulation has its own implementation. */
public interface Scheduler extends Executor {
    /** Runs a task after a delay. The task must not block, because all delayed tasks share one thread. */
    Future<?> schedule(Duration delay, Runnable task);
}
