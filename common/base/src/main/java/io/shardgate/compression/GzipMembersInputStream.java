package io.shardgate.compression;

import io.shardgate.io.BulkInputStream;
import io.shardgate.io.CountingInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses concatenated gzip members with Commons Compress. The JDK's {@code GZIPInputStream} is not used, because
 * it takes a damaged later member for the end of the data.
 *
 * <p>The library reads a header's file name and comment into memory whatever their length, so this class limits the
 * size of a header.
 */
final class GzipMembersInputStream extends BulkInputStream {
    /** The largest extra field is 64 KiB, so this leaves ample room for a name and a comment. */
    private static final int MAX_HEADER_BYTES = 256 << 10;

    private final PushbackInputStream source;
    private @Nullable InputStream members;
    private boolean inHeader = true;
    private long headerStart;
    private long bytesRead;

    GzipMembersInputStream(InputStream compressed) {
        source = new PushbackInputStream(new CountingInputStream(compressed) {
            @Override
            protected void onBytesRead(long total) throws IOException {
                bytesRead = total;
                if (inHeader && total - headerStart > MAX_HEADER_BYTES) {
                    throw new IOException("a header is longer than " + MAX_HEADER_BYTES + " bytes");
                }
            }
        });
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (members == null) {
            // The library refuses empty input, which the other decompressors read as empty.
            int first = source.read();
            if (first < 0) {
                return -1;
            }
            source.unread(first);
            members = GzipCompressorInputStream.builder()
                    .setInputStream(source)
                    .setDecompressConcatenated(true)
                    .setOnMemberStart(member -> inHeader = false)
                    .setOnMemberEnd(member -> {
                        inHeader = true;
                        headerStart = bytesRead;
                    })
                    .get();
        }
        return members.read(into, offset, length);
    }

    @Override
    public void close() throws IOException {
        (members == null ? source : members).close();
    }
}
