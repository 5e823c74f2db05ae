package io.shardgate.binary;

import java.util.zip.CRC32C;

/** The CRC-32C checksum of stored and sent bytes. Processors compute it in hardware. */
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
