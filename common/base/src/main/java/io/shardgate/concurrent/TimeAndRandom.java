package io.shardgate.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * The passing of time, waiting and chance, as a thread meets them. The defaults are the real ones. A thread may bring
 * its own, which is how the simulation repeats a run from a seed; so the write path waits only through {@link Deadline}.
 */
public interface TimeAndRandom {
    TimeAndRandom REAL = new TimeAndRandom() {};

    static TimeAndRandom current() {
        return Thread.currentThread() instanceof TimeAndRandom own ? own : REAL;
    }

    default long nanoTime() {
        return System.nanoTime();
    }

    /** Waits on a monitor that the caller holds, for the condition. It may return early. */
    default void await(Object monitor, BooleanSupplier condition, long nanos) throws InterruptedException {
        NANOSECONDS.timedWait(monitor, nanos);
    }

    default <T> T await(Future<T> future, long nanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        // A timed wait has the kernel set a timer, which every insert would pay for.
        return NANOSECONDS.toDays(nanos) > 365 ? future.get() : future.get(nanos, NANOSECONDS);
    }

    /** More precise than {@link Thread#sleep}, and may return early. */
    default void sleepFor(long nanos) throws InterruptedException {
        LockSupport.parkNanos(nanos);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    /** Fast, and not for secrets. */
    default RandomGenerator random() {
        return ThreadLocalRandom.current();
    }

    /** One that nobody can guess. */
    default UUID newId() {
        return UUID.randomUUID();
    }
}
