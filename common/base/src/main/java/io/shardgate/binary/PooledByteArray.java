package io.shardgate.binary;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * A temporary byte array, which comes from a shared pool if it is large. It may hold an earlier user's bytes. Reuse
 * saves zeroing a new array, and a reused one is likely to be in the processor's cache.
 */
public final class PooledByteArray implements AutoCloseable {
    private static final int MIN_POOLED_BYTES = 64 << 10;
    private static final long MAX_POOL_BYTES = Runtime.getRuntime().maxMemory() / 32;
    private static final Deque<byte[]> POOL = new ArrayDeque<>();
    private static long poolBytes;

    private final byte[] array;

    /** Borrows an array of at least this length. One that is too short to pool has exactly this length. */
    public PooledByteArray(int length) {
        array = length < MIN_POOLED_BYTES ? new byte[length] : acquire(length);
    }

    /** The array, which the caller must not use after {@link #close}. */
    public byte[] array() {
        return array;
    }

    /** The first {@code length} bytes, in an array that stays valid after {@link #close}. */
    public byte[] copyOfPrefix(int length) {
        return length == array.length && length < MIN_POOLED_BYTES ? array : Arrays.copyOf(array, length);
    }

    @Override
    public void close() {
        if (array.length >= MIN_POOLED_BYTES) {
            release(array);
        }
    }

    private static byte[] acquire(int length) {
        byte[] pooled = poll();
        // A new array gets an eighth more, so that it also fits a next request that is slightly larger.
        return pooled != null && pooled.length >= length
                ? pooled
                : new byte[length + (length < MAX_POOL_BYTES / 2 ? length / 8 : 0)];
    }

    private static synchronized byte @Nullable [] poll() {
        byte[] pooled = POOL.poll();
        poolBytes -= pooled == null ? 0 : pooled.length;
        return pooled;
    }

    private static synchronized void release(byte[] array) {
        if (poolBytes + array.length <= MAX_POOL_BYTES) {
            POOL.push(array);
            poolBytes += array.length;
        }
    }
}
