package io.shardgate.text.codec;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;

/** Converts between instants and a zone's local time, both in seconds. Thread-safe. */
final class TimeZoneConverter {
    /** The local time falls in the hour that clocks skip. */
    static final long SKIPPED = Long.MIN_VALUE;

    private final ZoneRules rules;
    /** Rows are near each other in time, so most need no look-up. Threads may race to replace it, harmlessly. */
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

    /** Of a local time that happens twice, the earlier, as in ClickHouse. */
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
