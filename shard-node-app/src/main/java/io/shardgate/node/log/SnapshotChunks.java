package io.shardgate.node.log;

import java.util.Arrays;
import java.util.function.IntFunction;

/** Splits a snapshot into chunks and joins them again, since neither ZooKeeper nor H2 handles large values well. */
final class SnapshotChunks {
    private static final int BYTES = 512 << 10;

    private SnapshotChunks() {}

    static int countOf(byte[] content) {
        return (content.length + BYTES - 1) / BYTES;
    }

    static byte[] chunk(byte[] content, int index) {
        return Arrays.copyOfRange(content, index * BYTES, (int) Math.min(content.length, (index + 1L) * BYTES));
    }

    static byte[] join(int bytes, IntFunction<byte[]> chunks) {
        byte[] content = new byte[bytes];
        for (int index = 0; index < countOf(content); index++) {
            byte[] chunk = chunks.apply(index);
            System.arraycopy(chunk, 0, content, index * BYTES, chunk.length);
        }
        return content;
    }
}
