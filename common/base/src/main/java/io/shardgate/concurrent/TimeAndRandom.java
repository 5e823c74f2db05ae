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
 * The current thread's clock, blocking waits and randomness. The default methods use the real ones.
 *
 * <p>A thread that implements this interface supplies its own, which is how the simulation repeats a run from a seed.
 * The write path must therefore take random values only from here, and wait only through {@link Deadline}.
 */
public interface TimeAndRandom {
    TimeAndRandom REAL = new TimeAndRandom() {};

    static TimeAndRandom current() {
        return Thread.currentThread() instanceof TimeAndRandom own ? own : REAL;
    }

    default long nanoTime() {
        return System.nanoTime();
    }

    /** Waits on a monitor that the caller holds. It may return before the condition is true or the time has passed. */
    default void await(Object monitor, BooleanSupplier condition, long nanos) throws InterruptedException {
        NANOSECONDS.timedWait(monitor, nanos);
    }

    default <T> T await(Future<T> future, long nanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        // A wait of over a year is made without a timeout, which spares each insert a timer in the kernel.
        return NANOSECONDS.toDays(nanos) > 365 ? future.get() : future.get(nanos, NANOSECONDS);
    }

    /** Sleeps with a finer resolution than {@link Thread#sleep}. It may return early. */
    default void sleepFor(long nanos) throws InterruptedException {
        LockSupport.parkNanos(nanos);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    /** A fast generator, which must not be used for secrets. */
    default RandomGenerator random() {
        return ThreadLocalRandom.current();
    }

    /** A new ID that cannot be guessed. */
    default UUID newId() {
        return UUID.randomUUID();
    }
}
