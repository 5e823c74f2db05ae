package io.shardgate.insert;

import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a request, still encoded. The stream must not wait for a producer, as it is read with memory reserved.
 *
 * @param bytes how many there are at most, or -1 if that is not known
 * @param parameters the values of {@code {name:Type}} placeholders in Values
 */
public record InsertBody(
        InputStream stream, long bytes, @Nullable Charset charset, Map<String, String> parameters) {
    public InsertBody(InputStream stream, long bytes, @Nullable Charset charset) {
        this(stream, bytes, charset, Map.of());
    }
}
