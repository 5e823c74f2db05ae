package io.shardgate.hash;

/** Hashes bytes. A result of 32 bits is extended as its type is. */
@FunctionalInterface
public interface ByteHasher {
    long hash(byte[] bytes, int offset, int length);
}
