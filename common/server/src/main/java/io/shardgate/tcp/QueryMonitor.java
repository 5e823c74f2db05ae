package io.shardgate.tcp;

import io.shardgate.concurrent.Cancellation;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Attends to the client while the connection's thread runs a long query: it sends progress, and looks for a Cancel or a
 * closed socket. Between {@link #start} and {@link #stop}, whoever uses the socket holds the lock.
 */
final class QueryMonitor {
    private static final long INTERVAL_MILLIS = 100;

    private final ClientSocket socket;
    private final PacketWriter packets;
    private final Executor later;
    private final Cancellation cancellation = new Cancellation();
    private final AtomicLong rows = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();

    /** It is fair, so that a long result's packets cannot keep a Cancel from being seen. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private long reportedAt = System.nanoTime();
    private boolean isRunning;
    private volatile boolean hasClientLeft;

    QueryMonitor(ClientSocket socket, PacketWriter packets, Executor threads) {
        this.socket = socket;
        this.packets = packets;
        later = CompletableFuture.delayedExecutor(INTERVAL_MILLIS, TimeUnit.MILLISECONDS, threads);
    }

    Cancellation cancellation() {
        return cancellation;
    }

    boolean hasClientLeft() {
        return hasClientLeft;
    }

    void produced(long moreRows, long moreBytes) {
        rows.addAndGet(moreRows);
        bytes.addAndGet(moreBytes);
    }

    void start() {
        if (!setRunning(true)) {
            later.execute(this::tick);
        }
    }

    /** Once this has returned, the monitor touches the socket no more. */
    void stop() {
        setRunning(false);
    }

    void send(SocketWork sending) throws IOException {
        lock.lock();
        try {
            sending.run();
        } finally {
            lock.unlock();
        }
    }

    void reportProgress(long writtenRows) throws IOException {
        long now = System.nanoTime();
        packets.progress(rows.getAndSet(0), bytes.getAndSet(0), writtenRows, now - reportedAt);
        reportedAt = now;
    }

    /** Returns the state before. */
    private boolean setRunning(boolean running) {
        lock.lock();
        try {
            boolean was = isRunning;
            isRunning = running;
            return was;
        } finally {
            lock.unlock();
        }
    }

    private void tick() {
        try {
            send(() -> {
                if (isRunning) {
                    attend();
                    later.execute(this::tick);
                }
            });
        } catch (IOException | ShardgateException gone) {
            cancellation.cancel();
        }
    }

    private void attend() throws IOException {
        // The connection consumes a Cancel after the query, where it means nothing.
        int next = socket.poll();
        hasClientLeft = next == -1;
        if (next == ClientPacket.CANCEL || hasClientLeft) {
            cancellation.cancel();
        }
        reportProgress(0);
        socket.output().flush();
    }
}
