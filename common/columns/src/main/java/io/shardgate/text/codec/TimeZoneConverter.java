package io.shardgate.text.codec;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;

/** Converts between instants and a time zone's local times, both in seconds since 1970. It is thread-safe. */
final class TimeZoneConverter {
    /** What {@link #toInstant} returns for a local time that the zone skips when its clocks go forward. */
    static final long SKIPPED = Long.MIN_VALUE;

    private final ZoneRules rules;
    /**
     * The span of the last lookup. Rows tend to be close in time, so most fall in it. Threads may race to replace it,
     * which is harmless because a span is immutable.
     */
    private Span recent;

    /** Local times in {@code [from, to)} have this offset. */
    private record Span(long from, long to, int offset) {}

    TimeZoneConverter(ZoneId zone) {
        rules = zone.getRules();
        recent = zone instanceof ZoneOffset fixed
                ? new Span(Long.MIN_VALUE, Long.MAX_VALUE, fixed.getTotalSeconds())
                : new Span(0, 0, 0);
    }

    long toLocal(long instant) {
        return instant + rules.getOffset(Instant.ofEpochSecond(instant)).getTotalSeconds();
    }

    /** Converts a local time to an instant. If the local time occurs twice, the earlier is chosen, as in ClickHouse. */
    long toInstant(long local) {
        Span span = recent;
        return local >= span.from && local < span.to ? local - span.offset : lookUp(local);
    }

    private long lookUp(long local) {
        List<ZoneOffset> offsets = rules.getValidOffsets(LocalDateTime.ofEpochSecond(local, 0, ZoneOffset.UTC));
        if (offsets.isEmpty()) {
            return SKIPPED;
        }
        int offset = offsets.get(0).getTotalSeconds();
        long instant = local - offset;
        ZoneOffsetTransition previous = rules.previousTransition(Instant.ofEpochSecond(instant + 1));
        ZoneOffsetTransition next = rules.nextTransition(Instant.ofEpochSecond(instant));
        long from = previous == null
                ? Long.MIN_VALUE
                : previous.toEpochSecond()
                        + Math.max(offset, previous.getOffsetBefore().getTotalSeconds());
        recent = new Span(from, next == null ? Long.MAX_VALUE : next.toEpochSecond() + offset, offset);
        return instant;
    }
}
