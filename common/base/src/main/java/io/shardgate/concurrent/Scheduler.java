package io.shardgate.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** Runs background work. */
public interface Scheduler extends Executor {
    /** Runs a task that does not block, after a delay. */
    Future<?> schedule(Duration delay, Runnable task);
}
