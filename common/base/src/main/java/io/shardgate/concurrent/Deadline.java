package io.shardgate.concurrent;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * A point in time, on the monotonic clock, at which waiting stops. The write path waits and sleeps only through this
 * class, so that the simulation can replace the clock (see {@link TimeAndRandom}).
 */
public final class Deadline {
    private static final Duration CENTURY = Duration.ofDays(36_500);
    public static final Deadline NEVER = after(CENTURY);

    private final long nanoTime;

    private Deadline(long nanoTime) {
        this.nanoTime = nanoTime;
    }

    public static Deadline after(Duration duration) {
        return new Deadline(
                TimeAndRandom.current().nanoTime() + (duration.compareTo(CENTURY) > 0 ? CENTURY : duration).toNanos());
    }

    public static void sleep(Duration duration) {
        Deadline end = after(duration);
        try {
            while (!end.hasPassed()) {
                TimeAndRandom.current().sleepFor(end.remainingNanos());
            }
        } catch (InterruptedException interrupt) {
            throw interrupted(interrupt);
        }
    }

    public Duration remaining() {
        return Duration.ofNanos(remainingNanos());
    }

    public boolean hasPassed() {
        return remainingNanos() <= 0;
    }

    /**
     * Waits until the condition is true, and returns false if the deadline passes first. The caller holds the monitor.
     */
    public boolean await(Object monitor, BooleanSupplier condition) {
        try {
            while (!condition.getAsBoolean()) {
                if (hasPassed()) {
                    return false;
                }
                TimeAndRandom.current().await(monitor, condition, remainingNanos());
            }
            return true;
        } catch (InterruptedException interrupt) {
            throw interrupted(interrupt);
        }
    }

    /**
     * Waits for the future's value, and returns empty if the deadline passes first. If the future fails, its failure is
     * thrown as a {@link ShardgateException}.
     */
    public <T> Optional<T> await(Future<T> future) {
        try {
            return Optional.of(TimeAndRandom.current().await(future, remainingNanos()));
        } catch (TimeoutException late) {
            return Optional.empty();
        } catch (ExecutionException failure) {
            throw ShardgateException.of(failure);
        } catch (InterruptedException interrupt) {
            throw interrupted(interrupt);
        }
    }

    private long remainingNanos() {
        return nanoTime - TimeAndRandom.current().nanoTime();
    }

    /** Restores the thread's interrupt flag, and returns the error to throw. The error assumes a shutdown. */
    public static ShardgateException interrupted(InterruptedException interrupt) {
        Thread.currentThread().interrupt();
        return ErrorCode.NETWORK_ERROR.exception("The server is shutting down", interrupt);
    }
}
