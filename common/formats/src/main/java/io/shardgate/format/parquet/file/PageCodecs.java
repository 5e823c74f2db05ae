package io.shardgate.format.parquet.file;

import com.github.luben.zstd.Zstd;
import io.shardgate.compression.Lz4Blocks;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4Exception;
import org.apache.parquet.format.CompressionCodec;
import org.brotli.dec.BrotliInputStream;
import org.xerial.snappy.Snappy;

/** Decompresses pages. No codec can write more than the size that the page's header gives. */
final class PageCodecs {
    private PageCodecs() {}

    /** Decompresses the stored bytes from {@code start} on. The result may be the given array. */
    static byte[] decompress(CompressionCodec codec, byte[] stored, int start, int size) throws IOException {
        int length = stored.length - start;
        if (codec == CompressionCodec.UNCOMPRESSED || length == 0) {
            requireSize(length == size);
            return start == 0 ? stored : Arrays.copyOfRange(stored, start, stored.length);
        }
        byte[] plain = new byte[size];
        InputStream stream = new ByteArrayInputStream(stored, start, length);
        long written = switch (codec) {
            case SNAPPY -> {
                // The native code takes the size from the data, and does not check it against the array.
                requireSize(Snappy.uncompressedLength(stored, start, length) == size);
                yield Snappy.uncompress(stored, start, length, plain, 0);
            }
            case ZSTD -> Zstd.decompressByteArray(plain, 0, size, stored, start, length);
            case LZ4_RAW -> rawLz4(stored, start, plain);
            case LZ4 -> legacyLz4(stored, start, plain);
            case GZIP -> readAll(new GZIPInputStream(stream, 16 << 10), plain);
            case BROTLI -> readAll(new BrotliInputStream(stream), plain);
            case LZO, UNCOMPRESSED ->
                throw FileErrors.unsupported(
                        "the codec " + codec, "Write the file with Snappy, gzip, ZSTD, LZ4 or Brotli");
        };
        requireSize(written == size);
        return plain;
    }

    private static void requireSize(boolean isRight) {
        FileErrors.require(isRight, "a page does not have the size that its header gives");
    }

    private static int readAll(InputStream decompressed, byte[] plain) throws IOException {
        try (decompressed) {
            int count = decompressed.readNBytes(plain, 0, plain.length);
            requireSize(decompressed.read() < 0);
            return count;
        }
    }

    private static int rawLz4(byte[] stored, int start, byte[] plain) {
        return Lz4Blocks.DECOMPRESSOR.decompress(stored, start, stored.length - start, plain, 0, plain.length);
    }

    /** Under this codec's name, Hadoop writes frames of its own, and early versions of Arrow wrote one bare block. */
    private static int legacyLz4(byte[] stored, int start, byte[] plain) {
        try {
            return hadoopLz4(stored, start, plain);
        } catch (LZ4Exception
                | IndexOutOfBoundsException
                | IllegalArgumentException
                | BufferUnderflowException notFrames) {
            return rawLz4(stored, start, plain);
        }
    }

    /** A frame has its decompressed size, and then blocks that each begin with their compressed size. */
    private static int hadoopLz4(byte[] stored, int start, byte[] plain) {
        ByteBuffer frames = ByteBuffer.wrap(stored, start, stored.length - start);
        int written = 0;
        while (frames.hasRemaining()) {
            int size = frames.getInt();
            int end = Objects.checkFromIndexSize(written, size, plain.length) + size;
            while (written < end) {
                int length = frames.getInt();
                written += Lz4Blocks.DECOMPRESSOR.decompress(
                        stored, frames.position(), length, plain, written, end - written);
                frames.position(frames.position() + length);
            }
        }
        return written;
    }
}
