package io.shardgate.concurrent;

import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a step whenever it is woken or due, never twice at once. A wake during a step brings one more. */
public final class BackgroundJob implements AutoCloseable {
    /** A step's answer when only a wake should run it again. */
    public static final Duration UNTIL_WOKEN = ChronoUnit.FOREVER.getDuration();

    private static final Logger LOG = LoggerFactory.getLogger(BackgroundJob.class);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

    /** Does some work, and says how long to wait before the next. */
    @FunctionalInterface
    public interface Step {
        Duration run() throws IOException;
    }

    private final String name;
    private final Scheduler scheduler;
    private final Step step;
    private @Nullable Future<?> alarm;
    private boolean running;
    private boolean woken;
    private boolean closed;

    public BackgroundJob(String name, Scheduler scheduler, Step step) {
        this.name = name;
        this.scheduler = scheduler;
        this.step = step;
    }

    public synchronized void wake() {
        woken = true;
        if (!running && !closed) {
            try {
                scheduler.execute(this::run);
                running = true;
            } catch (OutOfMemoryError noThread) {
                LOG.warn("{} could not start and will be tried again: {}", name, noThread.toString());
                cancelAlarm();
                alarm = scheduler.schedule(AFTER_FAILURE, this::wake);
            }
        }
    }

    /** Starts no further step. */
    public synchronized void cancel() {
        closed = true;
        cancelAlarm();
    }

    /** Starts no further step, and waits for the one that is running. */
    @Override
    public synchronized void close() {
        cancel();
        Deadline.NEVER.await(this, () -> !running);
    }

    private void run() {
        while (begin()) {
            Duration pause = AFTER_FAILURE;
            try {
                pause = step.run();
            } catch (IOException | RuntimeException | Error failure) {
                LOG.warn("{} failed and will be tried again", name, failure);
            }
            pauseFor(pause);
        }
    }

    private synchronized boolean begin() {
        running = woken && !closed;
        woken = false;
        if (running) {
            cancelAlarm();
        } else {
            notifyAll();
        }
        return running;
    }

    private synchronized void pauseFor(Duration pause) {
        if (pause.isZero() || pause.isNegative()) {
            woken = true;
        } else if (!woken && !closed && !pause.equals(UNTIL_WOKEN)) {
            alarm = scheduler.schedule(pause, this::wake);
        }
    }

    private void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel(false);
            alarm = null;
        }
    }
}
