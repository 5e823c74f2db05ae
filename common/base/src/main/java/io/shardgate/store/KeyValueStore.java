package io.shardgate.store;

import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/**
 * A sorted key-value store on disk, for data that is too large for the heap. Each write is atomic, and a crash loses
 * only the latest writes.
 */
public interface KeyValueStore {
    Optional<byte[]> get(byte[] key);

    /** Visits the entries with keys in {@code [from, to)} in ascending order, until the visitor returns false. */
    void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor);

    /** Applies the changes atomically. They are durable only after {@link #sync()}. */
    void write(Consumer<Changes> changes);

    void sync();

    interface Changes {
        void put(byte[] key, byte[] value);

        void delete(byte[] key);

        /** Deletes the keys in {@code [from, to)}. */
        void deleteRange(byte[] from, byte[] to);
    }
}
