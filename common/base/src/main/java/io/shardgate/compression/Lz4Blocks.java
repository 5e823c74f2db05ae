package io.shardgate.compression;

import io.shardgate.binary.ByteWriter;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;

/** Compresses and decompresses raw LZ4 blocks, with lz4-java's native code where the platform has it. */
public final class Lz4Blocks {
    private static final LZ4Factory FACTORY = fastest();

    public static final LZ4Compressor COMPRESSOR = FACTORY.fastCompressor();
    public static final LZ4SafeDecompressor DECOMPRESSOR = FACTORY.safeDecompressor();

    /** Shorter input is stored as it is, because each call of the compressor first clears a table of 16 KiB. */
    private static final int MIN_COMPRESSED_BYTES = 1024;

    private static final int SAMPLES = 8;
    private static final int SAMPLE_BYTES = 4 << 10;
    private static final int MIN_SAMPLED_BYTES = 8 * SAMPLES * SAMPLE_BYTES;

    private static final int MAX_TOKEN_LENGTH = 15;

    private Lz4Blocks() {}

    /** The most bytes that {@link #compress} appends for input of this length. The figure is exact for short input. */
    public static int maxCompressedLength(int length) {
        return length >= MIN_COMPRESSED_BYTES
                ? COMPRESSOR.maxCompressedLength(length)
                : 1 + (length + 0xFF - MAX_TOKEN_LENGTH) / 0xFF + length;
    }

    /** Appends the first {@code length} bytes of the source as one LZ4 block, which is compressed only if that pays. */
    public static void compress(byte[] source, int length, ByteWriter out) {
        if (length >= MIN_COMPRESSED_BYTES && (length < MIN_SAMPLED_BYTES || samplesShrinkByHalf(source, length))) {
            int start = out.reserve(COMPRESSOR.maxCompressedLength(length));
            out.advance(COMPRESSOR.compress(source, 0, length, out.array(), start));
            return;
        }
        // This writes a valid block of literals only. Their length starts in the token's upper four bits, and continues
        // in the bytes after it.
        out.writeByte(Math.min(length, MAX_TOKEN_LENGTH) << 4);
        for (int rest = length - MAX_TOKEN_LENGTH; rest >= 0; rest -= 0xFF) {
            out.writeByte(Math.min(rest, 0xFF));
        }
        out.writeRaw(source, 0, length);
    }

    /** LZ4 is slowest on data that it shrinks only a little, and then costs more than moving the bytes that it saves. */
    private static boolean samplesShrinkByHalf(byte[] source, int length) {
        byte[] scratch = new byte[COMPRESSOR.maxCompressedLength(SAMPLE_BYTES)];
        int compressed = 0;
        for (int sample = 0; sample < SAMPLES; sample++) {
            compressed += COMPRESSOR.compress(source, length / SAMPLES * sample, SAMPLE_BYTES, scratch, 0);
        }
        return compressed <= SAMPLES * SAMPLE_BYTES / 2;
    }

    /**
     * {@code LZ4Factory.fastestInstance()} ignores the native code inside a Spring Boot jar, and is then three times
     * slower.
     */
    private static LZ4Factory fastest() {
        try {
            return LZ4Factory.nativeInstance();
        } catch (RuntimeException | LinkageError | AssertionError unsupportedPlatform) {
            return LZ4Factory.fastestJavaInstance();
        }
    }
}
