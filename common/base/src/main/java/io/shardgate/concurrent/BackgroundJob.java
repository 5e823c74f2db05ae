package io.shardgate.concurrent;

import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A recurring task. Its step runs when {@link #wake} is called, and again after the delay that the step returns.
 *
 * <ul>
 *   <li>Two steps of one job never run at once.
 *   <li>Any number of wakes during a step cause exactly one more step, so no wake is lost.
 *   <li>A step that throws is logged, and runs again a second later.
 *   <li>An idle job holds no thread, and a busy one lets waiting tasks go first between its steps.
 * </ul>
 */
public final class BackgroundJob implements AutoCloseable {
    /** The delay that a step returns if only {@link #wake} should run it again. */
    public static final Duration UNTIL_WOKEN = ChronoUnit.FOREVER.getDuration();

    private static final Logger LOG = LoggerFactory.getLogger(BackgroundJob.class);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

    /** Does some work, and returns the delay before the next step. */
    @FunctionalInterface
    public interface Step {
        Duration run() throws IOException;
    }

    private final String name;
    private final Scheduler scheduler;
    private final Step step;
    private @Nullable Future<?> timer;

    /** Whether the scheduler has a task of this job, which may still wait for a thread. */
    private boolean submitted;

    private boolean stepping;
    private boolean woken;
    private boolean closed;

    public BackgroundJob(String name, Scheduler scheduler, Step step) {
        this.name = name;
        this.scheduler = scheduler;
        this.step = step;
    }

    public synchronized void wake() {
        woken = true;
        if (!submitted && !closed) {
            try {
                scheduler.execute(this::run);
                submitted = true;
            } catch (OutOfMemoryError noThread) {
                LOG.warn("{} could not start and will be tried again: {}", name, noThread.toString());
                cancelTimer();
                timer = scheduler.schedule(RETRY_DELAY, this::wake);
            }
        }
    }

    /** Prevents further steps, without waiting for the running one. */
    public synchronized void cancel() {
        closed = true;
        cancelTimer();
    }

    /** Prevents further steps, and waits for the running one to end. */
    @Override
    public synchronized void close() {
        cancel();
        Deadline.NEVER.await(this, () -> !stepping);
    }

    private void run() {
        while (beginStep()) {
            Duration delay = RETRY_DELAY;
            try {
                delay = step.run();
            } catch (IOException | RuntimeException | Error failure) {
                LOG.warn("{} failed and will be tried again", name, failure);
            }
            if (!endStep(delay)) {
                return;
            }
        }
    }

    private synchronized boolean beginStep() {
        stepping = woken && !closed;
        submitted = stepping;
        woken = false;
        if (stepping) {
            cancelTimer();
        }
        return stepping;
    }

    /** Arranges the next step, and returns whether this thread is to take it. */
    private synchronized boolean endStep(Duration delay) {
        stepping = false;
        notifyAll();
        if (delay.isZero() || delay.isNegative()) {
            woken = true;
        } else if (!woken && !closed && !delay.equals(UNTIL_WOKEN)) {
            timer = scheduler.schedule(delay, this::wake);
        }
        if (woken && scheduler.hasWaitingTasks()) {
            submitted = false;
            wake();
            return false;
        }
        return true;
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }
}
