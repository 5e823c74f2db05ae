package io.shardgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.auth.User;
import io.shardgate.compression.Compression;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.quota.InsertQuotas;
import io.shardgate.io.Spool;
import io.shardgate.sql.parser.ScriptReader;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * Receives a request's whole body into a {@link Spool}, still compressed, before anything parses it. As a result, a
 * slow producer holds none of the memory budget, a body that is cut off stores nothing, and the producer has finished
 * sending by the time that it has a refusal to read. The exception is an insert whose user has used up a quota, which
 * is refused before its body takes more than a little heap.
 */
public final class RequestBodyReceiver {
    private static final int BUFFER_BYTES = 64 << 10;

    /** The bytes in which a script's first word is looked for. With one more buffer, they stay on a spool's heap. */
    private static final int HEAD_BYTES = 192 << 10;

    private static final String INSERT = "insert";

    private final Path scratch;
    private final long maxBytes;
    private final MemoryBudget decoding;
    private final InsertQuotas quotas;
    private final UnfinishedUploads unfinished = new UnfinishedUploads();

    /**
     * @param decoding the budget for the decoders' buffers. It must not be the inserts' budget, because an insert holds
     *     these buffers while it waits for that one
     */
    public RequestBodyReceiver(Path scratch, long maxBytes, MemoryBudget decoding, InsertQuotas quotas) {
        this.quotas = quotas;
        this.scratch = scratch;
        this.maxBytes = maxBytes;
        this.decoding = decoding;
    }

    /** @param compressions the body's compressions, in the order in which they must be decoded */
    SpooledRequestBody receiveRows(HttpServletRequest request, List<Compression> compressions) throws IOException {
        quotas.admit(RequestUser.of(request));
        return receive(request, compressions, Optional.empty(), null);
    }

    /**
     * Receives SQL, which may be an insert or not.
     *
     * @param query the part of the SQL that is not in the body
     */
    SpooledRequestBody receiveScript(
            HttpServletRequest request, List<Compression> compressions, Optional<String> queryId, String query)
            throws IOException {
        User user = RequestUser.of(request);
        if (quotas.hasCredit(user)) {
            return receive(request, compressions, queryId, null);
        }
        boolean isInsert = beginsWithInsert(new ByteArrayInputStream(query.getBytes(UTF_8)), List.of());
        // The start of an upload with a query_id must be seen, so that a retry of its remainder can be recognised.
        if (isInsert && (queryId.isEmpty() || request.getHeader(HttpHeaders.EXPECT) != null)) {
            quotas.admit(user);
            return receive(request, compressions, queryId, null);
        }
        return receive(request, compressions, queryId, head -> {
            if (isInsert || (query.isBlank() && beginsWithInsert(head, compressions))) {
                quotas.admit(user);
            }
        });
    }

    /** @param checkHead is given the start of a long body, and may refuse it. It is null if the user was admitted. */
    private SpooledRequestBody receive(
            HttpServletRequest request,
            List<Compression> compressions,
            Optional<String> queryId,
            @Nullable Consumer<InputStream> checkHead)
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
                if (checkHead != null && spool.size() >= HEAD_BYTES && spool.size() - count < HEAD_BYTES) {
                    checkHead.accept(spool.input());
                }
            }
            attempt.finish();
            return new SpooledRequestBody(spool, scratch, compressions, maxBytes, decoding, attempt, checkHead == null);
        } catch (RuntimeException | IOException failure) {
            attempt.abandon();
            spool.close();
            throw failure;
        }
    }

    /** If too little has arrived to tell, the answer is no, and the quota is checked when the statement runs. */
    private boolean beginsWithInsert(InputStream head, List<Compression> compressions) {
        try (InputStream text = SpooledRequestBody.decoded(head, compressions, decoding)) {
            ScriptReader script = new ScriptReader(text, Map.of(), HEAD_BYTES);
            return script.hasNext()
                    && IntStream.range(0, INSERT.length())
                            .allMatch(at -> Character.toLowerCase(script.peek(at)) == INSERT.charAt(at));
        } catch (IOException | UncheckedIOException | ShardgateException unreadable) {
            return false;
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
