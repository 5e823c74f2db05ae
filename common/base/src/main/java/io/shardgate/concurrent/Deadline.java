package io.shardgate.concurrent;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** A moment after which nobody waits, on the clock that never steps. */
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

    /** Waits on a monitor that the caller holds until the condition is true. False if time ran out first. */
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

    /** The future's value, or nothing if time ran out first. Its failure is thrown as a catalogued one. */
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

    public static ShardgateException interrupted(InterruptedException interrupt) {
        Thread.currentThread().interrupt();
        return ErrorCode.NETWORK_ERROR.exception("The server is shutting down", interrupt);
    }
}
