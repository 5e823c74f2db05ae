package io.shardgate.hash;

/**
 * A hash function over a range of bytes. A 32-bit result is sign-extended or zero-extended, as its SQL type requires.
 */
@FunctionalInterface
public interface ByteHasher {
    long hash(byte[] bytes, int offset, int length);
}
