package io.shardgate.http;

import io.shardgate.compression.Compression;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.FileAccess;
import io.shardgate.format.SeekableInput;
import io.shardgate.io.CountingInputStream;
import io.shardgate.io.Spool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** A request body that has arrived whole. It is decompressed as it is read, within the limit on a body's size. */
public final class SpooledRequestBody implements AutoCloseable {
    /** A compressed body up to this size is decoded at once, so that its insert reserves no more than it needs. */
    private static final int SMALL_BYTES = 128 << 10;

    /**
     * Once a body has decompressed to this size, its whole length is checked in a separate pass. That refuses an
     * oversized body far sooner than parsing its rows up to the limit would.
     */
    private static final long LARGE_BYTES = 64 << 20;

    private final Spool spool;
    private final Path scratch;
    private final List<Spool> copies = new ArrayList<>(0);
    private final List<Compression> compressions;
    private final long maxBytes;
    private final MemoryBudget decoding;
    private final UnfinishedUploads.Attempt attempt;
    private final boolean isAdmitted;
    private InputStream decoder = InputStream.nullInputStream();
    private long bytes;

    SpooledRequestBody(
            Spool spool,
            Path scratch,
            List<Compression> compressions,
            long maxBytes,
            MemoryBudget decoding,
            UnfinishedUploads.Attempt attempt,
            boolean isAdmitted) {
        this.isAdmitted = isAdmitted;
        this.spool = spool;
        this.scratch = scratch;
        this.compressions = compressions;
        this.maxBytes = maxBytes;
        this.decoding = decoding;
        this.attempt = attempt;
        bytes = spool.size();
    }

    static void checkSize(long bytes, long maxBytes) {
        if (bytes > maxBytes) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("The request's body is larger than " + maxBytes
                    + " bytes (shardgate.limits.body). Send the rows in several inserts");
        }
    }

    static ShardgateException cannotSpool(IOException failure) {
        return ErrorCode.NOT_ENOUGH_SPACE.exception(
                "The request's body cannot be spooled to disk: " + failure.getMessage(), failure);
    }

    /** Returns the decompressed bytes. It may be called only once. */
    public InputStream open() throws IOException {
        if (compressions.isEmpty() || spool.size() == 0) {
            return spool.input();
        }
        decoder = decoded(decoding);
        byte[] start = decoder.readNBytes(SMALL_BYTES);
        if (start.length < SMALL_BYTES) {
            bytes = start.length;
            checkSize(bytes, maxBytes);
            return new ByteArrayInputStream(start);
        }
        bytes = -1;
        return new CountingInputStream(new SequenceInputStream(new ByteArrayInputStream(start), decoder)) {
            private boolean isSizeChecked;

            @Override
            protected void onBytesRead(long total) throws IOException {
                checkSize(total, maxBytes);
                if (total > LARGE_BYTES && !isSizeChecked) {
                    isSizeChecked = true;
                    checkDecodedSize();
                }
            }
        };
    }

    /** Returns the length of the stream from {@link #open}, or -1 if that is not known. */
    long bytes() {
        return bytes;
    }

    /** Gives a reader the rest of the stream from {@link #open} as a file, which lasts as long as this body. */
    FileAccess files() {
        return new FileAccess(
                rest -> {
                    Spool copy = new Spool(scratch);
                    copies.add(copy);
                    try {
                        rest.transferTo(copy);
                    } catch (IOException failure) {
                        throw cannotSpool(failure);
                    }
                    return SeekableInput.of(copy);
                },
                maxBytes);
    }

    /** Whether the user had credit in its quota when the upload began. */
    boolean isAdmitted() {
        return isAdmitted;
    }

    /** The body as it arrived, still compressed. */
    public Spool received() {
        return spool;
    }

    /** Throws if this body may be only the end of an earlier upload, as {@link UnfinishedUploads} explains. */
    void checkIsNotTruncatedRetry() {
        attempt.checkBeginsAsEarlier(spool);
    }

    @Override
    public void close() throws IOException {
        try (spool) {
            decoder.close();
        } finally {
            IOUtils.close(copies.toArray(new Spool[0]));
        }
    }

    /**
     * Decodes the whole body a second time, only to count its bytes. This decoder needs no budget, because an insert of
     * this size has reserved memory for full blocks, which leaves room for it.
     */
    private void checkDecodedSize() throws IOException {
        try (InputStream plain = decoded(new MemoryBudget(Long.MAX_VALUE))) {
            byte[] buffer = new byte[SMALL_BYTES];
            long total = 0;
            for (int count = plain.read(buffer); count >= 0; count = plain.read(buffer)) {
                total += count;
                checkSize(total, maxBytes);
            }
        }
    }

    private InputStream decoded(MemoryBudget memory) throws IOException {
        return decoded(spool.input(), compressions, memory);
    }

    static InputStream decoded(InputStream sent, List<Compression> compressions, MemoryBudget memory)
            throws IOException {
        InputStream stream = sent;
        for (Compression compression : compressions) {
            stream = compression.decompress(stream, memory);
        }
        return stream;
    }
}
