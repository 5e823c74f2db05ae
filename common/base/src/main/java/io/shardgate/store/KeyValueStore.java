package io.shardgate.store;

import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/** Sorted keys on disk, for what is too many for the heap. A crash loses only the latest writes, each of them whole. */
public interface KeyValueStore {
    Optional<byte[]> get(byte[] key);

    /** Visits the keys from {@code from} and below {@code to} in rising order, for as long as the visitor says true. */
    void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor);

    /** Applies the changes together. They last for certain only after {@link #sync()}. */
    void write(Consumer<Changes> changes);

    void sync();

    interface Changes {
        void put(byte[] key, byte[] value);

        void delete(byte[] key);

        /** Deletes the keys from {@code from} and below {@code to}. */
        void deleteRange(byte[] from, byte[] to);
    }
}
