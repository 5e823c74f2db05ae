package io.shardgate.compression;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.BulkInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4FrameOutputStream;

/**
 * The compression formats of request bodies, results and files. Each decompressor reads any number of concatenated
 * streams and refuses anything else after them, so the end of a body is never dropped unnoticed.
 */
public enum Compression {
    ZSTD("zstd", ".zst"),
    LZ4("lz4", ".lz4"),
    GZIP("gzip", ".gz"),
    DEFLATE("deflate", ".zz"),
    /** ClickHouse's own compressed blocks, which {@code compress=1} and {@code decompress=1} ask for. */
    BLOCKS("ClickHouse blocks", "");

    /** The values of {@code Content-Encoding}, in order of preference. */
    public static final List<Compression> CONTENT_ENCODINGS = List.of(ZSTD, LZ4, GZIP, DEFLATE);

    /** Limits zstd's window, which is native memory that the budget does not cover. Levels up to 20 stay within it. */
    private static final int ZSTD_MAX_WINDOW_LOG = 25;

    private final String label;
    private final String suffix;

    Compression(String label, String suffix) {
        this.label = label;
        this.suffix = suffix;
    }

    public static Optional<Compression> ofEncoding(String name) {
        String canonical = name.equalsIgnoreCase("x-gzip") ? "gzip" : name;
        return CONTENT_ENCODINGS.stream()
                .filter(each -> each.label.equalsIgnoreCase(canonical))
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
     * Returns a stream of the decompressed bytes. Reading damaged data throws a {@code ShardgateException}.
     *
     * @param memory the budget from which the buffers for large blocks are reserved
     */
    public InputStream decompress(InputStream compressed, MemoryBudget memory) throws IOException {
        InputStream plain = switch (this) {
            case ZSTD ->
                new ZstdInputStreamNoFinalizer(compressed, RecyclingBufferPool.INSTANCE)
                        .setLongMax(ZSTD_MAX_WINDOW_LOG);
            case LZ4 -> new Lz4FrameInputStream(compressed, memory);
            case GZIP -> new GzipMembersInputStream(compressed);
            case DEFLATE -> new ZlibInputStream(compressed);
            case BLOCKS -> new CompressedBlockInputStream(compressed, memory);
        };
        return new BulkInputStream() {
            @Override
            public int read(byte[] into, int offset, int length) {
                try {
                    return plain.read(into, offset, length);
                } catch (IOException | LZ4Exception | ZstdException damage) {
                    String reason = damage instanceof EOFException ? "it ends too early" : damage.getMessage();
                    throw ErrorCode.CANNOT_DECOMPRESS.exception(
                            "The data is not whole, valid " + label + ": " + reason, damage);
                }
            }

            @Override
            public void close() throws IOException {
                plain.close();
            }
        };
    }

    /**
     * Returns a stream that compresses into the given one. Closing it ends the compressed data and closes that stream.
     */
    public OutputStream compress(OutputStream compressed) throws IOException {
        return switch (this) {
            case ZSTD -> new ZstdOutputStreamNoFinalizer(compressed, RecyclingBufferPool.INSTANCE, 1);
            case LZ4 -> new LZ4FrameOutputStream(compressed, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
            case GZIP -> new GZIPOutputStream(compressed, 8 << 10);
            case DEFLATE -> new DeflaterOutputStream(compressed);
            case BLOCKS ->
                new BufferedOutputStream(
                        CompressedBlockOutputStream.lz4(compressed), CompressedBlockOutputStream.BLOCK_BYTES);
        };
    }

    @Override
    public String toString() {
        return label;
    }
}
