package io.shardgate.binary;

import java.util.zip.CRC32C;

/** CRC-32C, which processors compute in hardware. */
public final class Crc32c {
    private Crc32c() {}

    public static int of(byte[] bytes) {
        return of(bytes, 0, bytes.length);
    }

    public static int of(byte[] bytes, int from, int to) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, to - from);
        return (int) crc.getValue();
    }
}
