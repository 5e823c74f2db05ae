package io.shardgate.binary;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A large array on loan, with anything in it. A new one would be zeroed first, and be in no cache. */
public final class PooledByteArray implements AutoCloseable {
    private static final int LEAST_BYTES = 64 << 10;
    private static final long MOST_KEPT_BYTES = Runtime.getRuntime().maxMemory() / 32;
    private static final Deque<byte[]> KEPT = new ArrayDeque<>();
    private static long keptBytes;

    private final byte[] array;

    /** A short array has exactly this length, and a long one at least this. */
    public PooledByteArray(int length) {
        array = length < LEAST_BYTES ? new byte[length] : atLeast(length);
    }

    /** Nothing may refer to it after {@link #close}. */
    public byte[] array() {
        return array;
    }

    /** The first bytes, as an array that outlasts the loan. */
    public byte[] copyOfPrefix(int length) {
        return length == array.length && length < LEAST_BYTES ? array : Arrays.copyOf(array, length);
    }

    @Override
    public void close() {
        if (array.length >= LEAST_BYTES) {
            keep(array);
        }
    }

    private static byte[] atLeast(int length) {
        byte[] kept = takeLast();
        // With room to spare, since the next need is likely to be nearly the same.
        return kept != null && kept.length >= length
                ? kept
                : new byte[length + (length < MOST_KEPT_BYTES / 2 ? length / 8 : 0)];
    }

    private static synchronized byte @Nullable [] takeLast() {
        byte[] kept = KEPT.poll();
        keptBytes -= kept == null ? 0 : kept.length;
        return kept;
    }

    private static synchronized void keep(byte[] array) {
        if (keptBytes + array.length <= MOST_KEPT_BYTES) {
            KEPT.push(array);
            keptBytes += array.length;
        }
    }
}
