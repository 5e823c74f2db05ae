package io.shardgate.http;

import io.shardgate.compression.Compression;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.Spool;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Receives a request's whole body into a {@link Spool}, still compressed, before anything parses it. As a result, a
 * slow producer holds none of the memory budget, a body that is cut off stores nothing, and the producer has finished
 * sending by the time that it has a refusal to read.
 */
public final class RequestBodyReceiver {
    private static final int BUFFER_BYTES = 64 << 10;

    private final Path scratch;
    private final long maxBytes;
    private final MemoryBudget decoding;
    private final UnfinishedUploads unfinished = new UnfinishedUploads();

    /**
     * @param decoding the budget for the decoders' buffers. It must not be the inserts' budget, because an insert holds
     *     these buffers while it waits for that one
     */
    public RequestBodyReceiver(Path scratch, long maxBytes, MemoryBudget decoding) {
        this.scratch = scratch;
        this.maxBytes = maxBytes;
        this.decoding = decoding;
    }

    /** @param compressions the body's compressions, in the order in which they must be decoded */
    SpooledRequestBody receive(HttpServletRequest request, List<Compression> compressions, Optional<String> queryId)
            throws IOException {
        long declared = request.getContentLengthLong();
        SpooledRequestBody.checkSize(declared, maxBytes);
        UnfinishedUploads.Attempt attempt = unfinished.begin(queryId);
        Spool spool = new Spool(scratch);
        try {
            InputStream sent = request.getInputStream();
            byte[] buffer = new byte[declared < 0 ? BUFFER_BYTES / 4 : (int) Math.min(declared + 1, BUFFER_BYTES)];
            for (int count = read(sent, buffer, attempt); count >= 0; count = read(sent, buffer, attempt)) {
                SpooledRequestBody.checkSize(spool.size() + count, maxBytes);
                append(buffer, count, spool);
            }
            attempt.finish();
            return new SpooledRequestBody(spool, scratch, compressions, maxBytes, decoding, attempt);
        } catch (RuntimeException | IOException failure) {
            attempt.abandon();
            spool.close();
            throw failure;
        }
    }

    private static int read(InputStream sent, byte[] buffer, UnfinishedUploads.Attempt attempt) {
        try {
            int count = sent.read(buffer);
            attempt.received(buffer, Math.max(0, count));
            return count;
        } catch (IOException failure) {
            throw ErrorCode.CANNOT_READ_ALL_DATA.exception(
                    "The request's body was cut off, and nothing was stored", failure);
        }
    }

    private static void append(byte[] buffer, int count, Spool spool) {
        try {
            spool.write(buffer, 0, count);
        } catch (IOException failure) {
            throw SpooledRequestBody.cannotSpool(failure);
        }
    }
}
