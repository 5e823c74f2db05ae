package io.shardgate.concurrent;

import io.shardgate.error.ErrorCode;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The heap that concurrent requests share. A request reserves memory before it allocates it, and waits in first-come
 * order if too little is free.
 *
 * <p>A fifth of the budget is a separate pool for small requests, so that they never wait behind large ones. No request
 * waits for a pool while it holds memory of that pool, so requests cannot deadlock.
 */
public final class MemoryBudget {
    private static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(25);

    /** A reservation up to this size is not counted, because the number of request threads bounds their total. */
    private static final long UNTRACKED_BYTES = 320 << 10;

    private static final long MAX_SMALL_BYTES = 32 << 20;

    private final Pool small;
    private final Pool large;
    private final Duration maxWait;

    /** Reserved memory. Closing it returns the memory, and closing it again has no effect. */
    public interface Reservation extends AutoCloseable {
        @Override
        void close();
    }

    public MemoryBudget(long bytes) {
        this(bytes, DEFAULT_MAX_WAIT);
    }

    /** @param maxWait how long a request waits for memory before it is refused */
    public MemoryBudget(long bytes, Duration maxWait) {
        small = new Pool(bytes / 5);
        large = new Pool(bytes - bytes / 5);
        this.maxWait = maxWait;
    }

    /** Waits until the memory is free, and reserves it. A request larger than its pool takes the whole pool. */
    public Reservation reserve(long bytes) {
        return bytes <= UNTRACKED_BYTES ? () -> {} : poolFor(bytes).take(bytes, null);
    }

    /** Replaces a reservation with a larger one. If this throws, the caller must still close the old one. */
    public Reservation enlarge(Reservation held, long bytes) {
        Pool pool = poolFor(bytes);
        if (held instanceof PoolReservation reservation && reservation.pool == pool) {
            return pool.take(bytes, reservation);
        }
        Reservation larger = reserve(bytes);
        held.close();
        return larger;
    }

    private Pool poolFor(long bytes) {
        return bytes <= Math.min(MAX_SMALL_BYTES, small.size / 2) ? small : large;
    }

    private static final class PoolReservation implements Reservation {
        private final Pool pool;
        private long bytes;

        PoolReservation(Pool pool) {
            this.pool = pool;
        }

        @Override
        public void close() {
            pool.release(this);
        }
    }

    private final class Pool {
        private final long size;
        private final Deque<PoolReservation> waiters = new ArrayDeque<>();
        private long used;

        Pool(long size) {
            this.size = size;
        }

        /**
         * A request that replaces a reservation goes to the front of the queue. It still uses the memory that it
         * releases here, so a new request must not be given that memory.
         */
        synchronized PoolReservation take(long bytes, @Nullable PoolReservation replaced) {
            long wanted = Math.min(size, bytes);
            PoolReservation reservation = new PoolReservation(this);
            if (replaced == null) {
                waiters.addLast(reservation);
            } else {
                waiters.addFirst(reservation);
                release(replaced);
            }
            try {
                if (!Deadline.after(maxWait)
                        .await(this, () -> waiters.peek() == reservation && wanted <= size - used)) {
                    throw ErrorCode.MEMORY_LIMIT_EXCEEDED.exception("Other requests have held the memory budget"
                            + " (shardgate.limits.memory) for " + maxWait.toSeconds() + " s. Try again");
                }
                reservation.bytes = wanted;
                used += wanted;
                return reservation;
            } finally {
                waiters.remove(reservation);
                notifyAll();
            }
        }

        synchronized void release(PoolReservation reservation) {
            used -= reservation.bytes;
            reservation.bytes = 0;
            notifyAll();
        }
    }
}
