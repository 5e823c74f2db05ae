package io.shardgate.concurrent;

import io.shardgate.error.ErrorCode;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Heap that requests share. Each reserves before it grows. A fifth is set aside for small requests, so that they never
 * stand in line behind large ones. Nobody waits for a pool while holding some of it, so there is no deadlock.
 */
public final class MemoryBudget {
    public static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(25);

    /** This much needs no reservation: the number of request threads bounds it. */
    private static final long FREE_BYTES = 320 << 10;

    private static final long MAX_SMALL_BYTES = 32 << 20;

    private final Pool small;
    private final Pool large;
    private final Duration patience;

    /** Reserved memory, until it is first closed. */
    public interface Reservation extends AutoCloseable {
        @Override
        void close();
    }

    public MemoryBudget(long bytes) {
        this(bytes, DEFAULT_MAX_WAIT);
    }

    /** @param patience how long a request waits for its turn before it is refused */
    public MemoryBudget(long bytes, Duration patience) {
        small = new Pool(bytes / 5);
        large = new Pool(bytes - bytes / 5);
        this.patience = patience;
    }

    /** Waits for its turn. A request larger than the whole budget runs alone. */
    public Reservation reserve(long bytes) {
        return bytes <= FREE_BYTES ? () -> {} : poolFor(bytes).take(bytes, null);
    }

    /** Replaces a reservation that has proved too small. If that fails, the old one is still to be closed. */
    public Reservation enlarge(Reservation held, long bytes) {
        Pool pool = poolFor(bytes);
        if (held instanceof Share share && share.pool == pool) {
            return pool.take(bytes, share);
        }
        Reservation larger = reserve(bytes);
        held.close();
        return larger;
    }

    private Pool poolFor(long bytes) {
        return bytes <= Math.min(MAX_SMALL_BYTES, small.size / 2) ? small : large;
    }

    private static final class Share implements Reservation {
        private final Pool pool;
        private long bytes;

        Share(Pool pool) {
            this.pool = pool;
        }

        @Override
        public void close() {
            pool.release(this);
        }
    }

    private final class Pool {
        private final long size;
        private final Deque<Share> line = new ArrayDeque<>();
        private long used;

        Pool(long size) {
            this.size = size;
        }

        /** Who gives a share back goes to the front: its memory is still in use, so no newcomer may have it. */
        synchronized Share take(long bytes, @Nullable Share givenBack) {
            long wanted = Math.min(size, bytes);
            Share share = new Share(this);
            if (givenBack == null) {
                line.addLast(share);
            } else {
                line.addFirst(share);
                release(givenBack);
            }
            try {
                if (!Deadline.after(patience).await(this, () -> line.peek() == share && wanted <= size - used)) {
                    throw ErrorCode.MEMORY_LIMIT_EXCEEDED.exception("Other requests have held the memory budget"
                            + " (shardgate.limits.memory) for " + patience.toSeconds() + " s. Try again");
                }
                share.bytes = wanted;
                used += wanted;
                return share;
            } finally {
                line.remove(share);
                notifyAll();
            }
        }

        synchronized void release(Share share) {
            used -= share.bytes;
            share.bytes = 0;
            notifyAll();
        }
    }
}
