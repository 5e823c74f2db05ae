package io.shardgate.compression;

import io.shardgate.binary.ByteWriter;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;

/** The one LZ4 implementation. */
public final class Lz4Blocks {
    private static final LZ4Factory FACTORY = fastest();

    public static final LZ4Compressor COMPRESSOR = FACTORY.fastCompressor();
    public static final LZ4SafeDecompressor DECOMPRESSOR = FACTORY.safeDecompressor();

    /** Fewer bytes are not worth the compressor's start, which clears a table of 16 KiB. */
    private static final int FEW_BYTES = 1024;

    private static final int LONG_RUN = 15;

    private Lz4Blocks() {}

    /** The most that {@link #compress} appends. For a few bytes it is exact. */
    public static int maxCompressedLength(int length) {
        return length >= FEW_BYTES
                ? COMPRESSOR.maxCompressedLength(length)
                : 1 + (length + 0xFF - LONG_RUN) / 0xFF + length;
    }

    /** Appends the first bytes of the source as one block. */
    public static void compress(byte[] source, int length, ByteWriter out) {
        if (length >= FEW_BYTES) {
            int start = out.reserve(COMPRESSOR.maxCompressedLength(length));
            out.advance(COMPRESSOR.compress(source, 0, length, out.array(), start));
            return;
        }
        // A block may be one run of literals, whose length continues in bytes after the token's upper half.
        out.writeByte(Math.min(length, LONG_RUN) << 4);
        for (int rest = length - LONG_RUN; rest >= 0; rest -= 0xFF) {
            out.writeByte(Math.min(rest, 0xFF));
        }
        out.writeRaw(source, 0, length);
    }

    /** The library's own choice passes over its native code inside a Spring Boot jar, and is three times slower there. */
    private static LZ4Factory fastest() {
        try {
            return LZ4Factory.nativeInstance();
        } catch (RuntimeException | LinkageError | AssertionError unsupportedPlatform) {
            return LZ4Factory.fastestJavaInstance();
        }
    }
}
