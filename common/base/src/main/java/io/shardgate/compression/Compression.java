package io.shardgate.compression;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.BulkInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4FrameOutputStream;

/** A decoder reads any number of joined streams, and fails on anything else after them, so no tail is lost unnoticed. */
public enum Compression {
    ZSTD("zstd", ".zst"),
    LZ4("lz4", ".lz4"),
    GZIP("gzip", ".gz"),
    DEFLATE("deflate", ".zz"),
    /** ClickHouse's own, which {@code compress=1} and {@code decompress=1} ask for. */
    BLOCKS("ClickHouse blocks", "");

    /** The values of {@code Content-Encoding}, the best first. */
    public static final List<Compression> CONTENT_ENCODINGS = List.of(ZSTD, LZ4, GZIP, DEFLATE);

    /** The window lies outside the heap and its budget. Levels up to 20 stay within this. */
    private static final int ZSTD_MAX_WINDOW_LOG = 25;

    private final String label;
    private final String suffix;

    Compression(String label, String suffix) {
        this.label = label;
        this.suffix = suffix;
    }

    public static Optional<Compression> ofEncoding(String name) {
        String usual = name.equalsIgnoreCase("x-gzip") ? "gzip" : name;
        return CONTENT_ENCODINGS.stream()
                .filter(each -> each.label.equalsIgnoreCase(usual))
                .findAny();
    }

    public static Optional<Compression> ofFileName(String name) {
        return CONTENT_ENCODINGS.stream()
                .filter(each -> name.toLowerCase(Locale.ROOT).endsWith(each.suffix))
                .findAny();
    }

    public String suffix() {
        return suffix;
    }

    /**
     * Reports damage with a code of the catalogue.
     *
     * @param memory lends the buffers for large blocks
     */
    public InputStream decompress(InputStream encoded, MemoryBudget memory) throws IOException {
        InputStream plain = switch (this) {
            case ZSTD ->
                new ZstdInputStreamNoFinalizer(encoded, RecyclingBufferPool.INSTANCE).setLongMax(ZSTD_MAX_WINDOW_LOG);
            case LZ4 -> new Lz4Frames(encoded, memory);
            case GZIP -> new Inflating.Gzip(encoded);
            case DEFLATE -> new Inflating(encoded, new Inflater());
            case BLOCKS -> new CompressedBlockInputStream(encoded, memory);
        };
        return new BulkInputStream() {
            @Override
            public int read(byte[] into, int offset, int length) {
                try {
                    return plain.read(into, offset, length);
                } catch (IOException | LZ4Exception | ZstdException damage) {
                    throw ErrorCode.CANNOT_DECOMPRESS.exception(
                            "The data is not whole, valid " + label + ": " + damage.getMessage(), damage);
                }
            }

            @Override
            public void close() throws IOException {
                plain.close();
            }
        };
    }

    /** Closing the result completes it, and closes the given stream. */
    public OutputStream compress(OutputStream encoded) throws IOException {
        return switch (this) {
            case ZSTD -> new ZstdOutputStreamNoFinalizer(encoded, RecyclingBufferPool.INSTANCE, 1);
            case LZ4 -> new LZ4FrameOutputStream(encoded, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
            case GZIP -> new GZIPOutputStream(encoded, 8 << 10);
            case DEFLATE -> new DeflaterOutputStream(encoded);
            case BLOCKS ->
                new BufferedOutputStream(
                        new CompressedBlockOutputStream(encoded), CompressedBlockOutputStream.BLOCK_BYTES);
        };
    }

    @Override
    public String toString() {
        return label;
    }
}
