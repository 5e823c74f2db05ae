package io.shardgate.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** Runs background tasks, at once or after a delay. The simulation has its own implementation. */
public interface Scheduler extends Executor {
    /** Runs a task after a delay. The task must not block, because all delayed tasks share one thread. */
    Future<?> schedule(Duration delay, Runnable task);

    /** Whether tasks wait for a thread, in which case a long task should give up its own between its steps. */
    default boolean hasWaitingTasks() {
        return false;
    }
}
