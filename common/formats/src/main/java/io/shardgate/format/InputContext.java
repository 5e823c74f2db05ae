package io.shardgate.format;

import io.shardgate.settings.RequestLimits;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a reader needs to know of its request.
 *
 * @param now the time that {@code now()} gives in Values
 * @param bodyBytes how long the data is at most, or -1 if that is not known
 * @param declaredCharset the encoding that the producer declared for text, if any
 * @param parameters the values of {@code {name:Type}} placeholders in Values
 * @param reserveMemory is told, beforehand, of the heap that a long row or expression needs
 */
public record InputContext(
        Instant now,
        long bodyBytes,
        @Nullable Charset declaredCharset,
        RequestLimits limits,
        Map<String, String> parameters,
        LongConsumer reserveMemory) {
    public InputContext(Instant now, @Nullable Charset declaredCharset, int maxRowBytes) {
        this(now, -1, declaredCharset, RequestLimits.DEFAULTS.withRowBytes(maxRowBytes), Map.of(), bytes -> {});
    }

    public int maxRowBytes() {
        return limits.rowBytes();
    }
}
