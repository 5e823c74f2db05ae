package io.shardgate.parquet;

import com.github.luben.zstd.Zstd;
import io.shardgate.compression.Compression;
import io.shardgate.compression.Lz4Blocks;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.parquet.format.CompressionCodec;
import org.xerial.snappy.Snappy;

/** Compresses pages, each into the same buffer. */
final class PageCompressor {
    private static final int ZSTD_LEVEL = 1;

    private final CompressionCodec codec;
    private final PageBuffer compressed = new PageBuffer();

    PageCompressor(CompressionCodec codec) {
        this.codec = codec;
    }

    static PageCompressor of(Settings settings) {
        String method = settings.get(FormatSettings.PARQUET_COMPRESSION);
        return new PageCompressor(
                switch (method) {
                    case "zstd" -> CompressionCodec.ZSTD;
                    case "snappy" -> CompressionCodec.SNAPPY;
                    case "lz4" -> CompressionCodec.LZ4_RAW;
                    case "gzip" -> CompressionCodec.GZIP;
                    case "none" -> CompressionCodec.UNCOMPRESSED;
                    default ->
                        throw ErrorCode.NOT_IMPLEMENTED.exception("Parquet is not written with " + method + ". Set "
                                + FormatSettings.PARQUET_COMPRESSION.name() + " to zstd, snappy, lz4, gzip or none");
                });
    }

    CompressionCodec codec() {
        return codec;
    }

    PageBuffer compress(PageBuffer page) throws IOException {
        byte[] plain = page.array();
        int size = page.size();
        compressed.truncate(0);
        switch (codec) {
            case ZSTD -> {
                byte[] into = roomFor(Zstd.compressBound(size));
                compressed.truncate((int) Zstd.compressByteArray(into, 0, into.length, plain, 0, size, ZSTD_LEVEL));
            }
            case SNAPPY ->
                compressed.truncate(Snappy.compress(plain, 0, size, roomFor(Snappy.maxCompressedLength(size)), 0));
            case LZ4_RAW -> {
                byte[] into = roomFor(Lz4Blocks.COMPRESSOR.maxCompressedLength(size));
                compressed.truncate(Lz4Blocks.COMPRESSOR.compress(plain, 0, size, into, 0));
            }
            case GZIP -> {
                try (OutputStream gzip = Compression.GZIP.compress(compressed)) {
                    gzip.write(plain, 0, size);
                }
            }
            default -> throw new IllegalStateException("No page is compressed with " + codec);
        }
        return compressed;
    }

    private byte[] roomFor(long bytes) {
        compressed.reserve(Math.toIntExact(bytes));
        return compressed.array();
    }
}
