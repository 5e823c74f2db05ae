package io.shardgate.insert;

import io.shardgate.format.FileAccess;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of an insert request, not yet parsed. The stream must not block on the producer, because memory is reserved
 * while it is read.
 *
 * @param bytes an upper bound on the body's length, or -1 if none is known
 * @param parameters the values of {@code {name:Type}} placeholders in the Values format
 * @param files how a format that cannot be streamed gets at the body
 * @param isAdmitted whether the user's quota was checked before the body was received, and so is not checked again
 */
public record InsertBody(
        InputStream stream,
        long bytes,
        @Nullable Charset charset,
        Map<String, String> parameters,
        FileAccess files,
        boolean isAdmitted) {
    public InsertBody(InputStream stream, long bytes, @Nullable Charset charset) {
        this(stream, bytes, charset, Map.of());
    }

    public InsertBody(InputStream stream, long bytes, @Nullable Charset charset, Map<String, String> parameters) {
        this(stream, bytes, charset, parameters, FileAccess.IN_MEMORY, false);
    }

    public InsertBody admitted() {
        return new InsertBody(stream, bytes, charset, parameters, files, true);
    }

    InsertBody withStream(InputStream other) {
        return new InsertBody(other, bytes, charset, parameters, files, isAdmitted);
    }
}
