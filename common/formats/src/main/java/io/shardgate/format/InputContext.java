package io.shardgate.format;

import io.shardgate.settings.RequestLimits;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a reader needs to know about its request, besides the settings.
 *
 * @param now the time that {@code now()} gives in Values
 * @param bodyBytes an upper bound on the data's length, or -1 if none is known
 * @param declaredCharset the encoding that the producer declared for text, if any
 * @param parameters the values of {@code {name:Type}} placeholders in Values
 * @param timeZone the zone of an expression in Values that names none
 * @param reserveMemory is called with the heap that a long row or expression needs, before that is allocated. It may
 *     throw to refuse the request
 */
public record InputContext(
        Instant now,
        long bodyBytes,
        @Nullable Charset declaredCharset,
        RequestLimits limits,
        Map<String, String> parameters,
        ZoneId timeZone,
        LongConsumer reserveMemory) {
    public InputContext(Instant now, @Nullable Charset declaredCharset, int maxRowBytes) {
        this(
                now,
                -1,
                declaredCharset,
                RequestLimits.DEFAULTS.withRowBytes(maxRowBytes),
                Map.of(),
                ZoneOffset.UTC,
                bytes -> {});
    }

    public int maxRowBytes() {
        return limits.rowBytes();
    }
}
