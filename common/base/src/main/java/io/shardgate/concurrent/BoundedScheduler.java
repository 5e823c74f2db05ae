package io.shardgate.concurrent;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks on a limited number of another scheduler's threads, in the order in which they came. It is for work of
 * which there is some for every table.
 *
 * <p>The limit gives way to tasks that are stuck. While others wait, one task a second that has run for all of that
 * second stops counting, and the next starts on a further thread. So stuck tasks delay the others but never stop them,
 * and a task may wait for another.
 */
public final class BoundedScheduler implements Scheduler {
    private static final Logger LOG = LoggerFactory.getLogger(BoundedScheduler.class);
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Scheduler threads;
    private final int limit;
    private final Deque<Runnable> waiting = new ArrayDeque<>();

    /** The workers that count towards the limit, in the order in which they began their present tasks. */
    private final Deque<Worker> counted = new ArrayDeque<>();

    private boolean isWatching;

    public BoundedScheduler(Scheduler threads, int limit) {
        this.threads = threads;
        this.limit = limit;
    }

    @Override
    public synchronized void execute(Runnable task) {
        if (counted.size() < limit && waiting.isEmpty()) {
            start(task);
        } else {
            watch();
            waiting.add(task);
        }
    }

    @Override
    public Future<?> schedule(Duration delay, Runnable task) {
        return threads.schedule(delay, task);
    }

    @Override
    public synchronized boolean hasWaitingTasks() {
        return !waiting.isEmpty();
    }

    private void start(Runnable task) {
        Worker worker = new Worker();
        threads.execute(() -> worker.run(task));
        counted.add(worker);
    }

    private void watch() {
        if (!isWatching) {
            Future<?> unused = threads.schedule(PATIENCE, this::relieve);
            isWatching = true;
        }
    }

    private synchronized void relieve() {
        isWatching = false;
        if (waiting.isEmpty()) {
            return;
        }
        if (counted.size() == limit && counted.getFirst().overdue.hasPassed()) {
            counted.removeFirst();
        }
        try {
            while (counted.size() < limit && !waiting.isEmpty()) {
                start(waiting.getFirst());
                waiting.removeFirst();
            }
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            LOG.warn("A task could not start and will be tried again: {}", noThread.toString());
        }
        watch();
    }

    private synchronized @Nullable Runnable nextFor(Worker worker) {
        counted.remove(worker);
        Runnable task = counted.size() < limit ? waiting.poll() : null;
        if (task != null) {
            worker.overdue = Deadline.after(PATIENCE);
            counted.add(worker);
        }
        return task;
    }

    /** One thread's run of tasks. A task that throws ends it, and its place is filled within a second. */
    private final class Worker {
        private Deadline overdue = Deadline.after(PATIENCE);

        void run(Runnable first) {
            try {
                for (Runnable task = first; task != null; task = nextFor(this)) {
                    task.run();
                }
            } finally {
                synchronized (BoundedScheduler.this) {
                    counted.remove(this);
                }
            }
        }
    }
}
