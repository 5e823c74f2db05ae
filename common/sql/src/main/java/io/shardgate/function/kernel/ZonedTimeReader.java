package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.DATE;

import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTimeType;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values of a date or time type in a zone. An <i>instant</i> is seconds since 1970, and a <i>local</i> time is
 * the same count as the zone's clocks show it. A date stands for its first moment. Thread-safe.
 */
public final class ZonedTimeReader {
    private final DataType type;
    private final @Nullable ZoneId declaredZone;
    private final ZoneRules rules;
    private final long ticksPerSecond;

    /** Rows are near each other in time, so most need no look-up. Threads may race to replace it, harmlessly. */
    private Span recent = new Span(0, 0, 0);

    /** The instants in {@code [from, to)} have this offset. */
    private record Span(long from, long to, int offset) {}

    public ZonedTimeReader(DataType type, @Nullable ZoneId declaredZone) {
        this.type = type;
        this.declaredZone = declaredZone;
        rules = (declaredZone == null ? ZoneOffset.UTC : declaredZone).getRules();
        ticksPerSecond = NumericValues.powerOfTen(TypeTraits.scale(type));
    }

    public @Nullable ZoneId declaredZone() {
        return declaredZone;
    }

    public long ticksPerSecond() {
        return ticksPerSecond;
    }

    public long epochSecond(long value) {
        if (TypeTraits.isDate(type)) {
            return epochSecondOfLocal(value * GregorianDays.DAY);
        }
        // A division by a variable costs more than all the rest.
        return ticksPerSecond == 1 ? value : Math.floorDiv(value, ticksPerSecond);
    }

    /** The value in units of 10^-scale seconds. */
    public long ticks(long value, int scale) {
        long wanted = NumericValues.powerOfTen(scale);
        return wanted < ticksPerSecond
                ? Math.floorDiv(value, ticksPerSecond / wanted)
                : Math.multiplyExact(TypeTraits.isDate(type) ? epochSecond(value) : value, wanted / ticksPerSecond);
    }

    public long localSecond(long value) {
        if (TypeTraits.isDate(type)) {
            return value * GregorianDays.DAY;
        }
        long instant = epochSecond(value);
        return instant + offset(instant);
    }

    public long epochDay(long value) {
        return TypeTraits.isDate(type) ? value : Math.floorDiv(localSecond(value), GregorianDays.DAY);
    }

    public long secondOfDay(long value) {
        return Math.floorMod(localSecond(value), GregorianDays.DAY);
    }

    /** Of a local time that happens twice, the earlier. One that clocks skip is read with the offset before the skip. */
    public long epochSecondOfLocal(long local) {
        int before = offset(local - GregorianDays.DAY);
        if (offset(local - before) == before) {
            return local - before;
        }
        int after = offset(local + GregorianDays.DAY);
        return local - (offset(local - after) == after ? after : before);
    }

    /**
     * What a start of a period is raised to, if it lies before the result type's range. Zero is the default of Date and
     * DateTime, and its week began in 1969: a partition key must not refuse such rows.
     */
    public long lowerBound(DataType result) {
        boolean startsIn1970 = type == DATE || type instanceof DateTimeType;
        return startsIn1970 ? ValueRanges.of(result).getMinimum() : Long.MIN_VALUE;
    }

    public int offset(long instant) {
        Span span = recent;
        if (instant < span.from() || instant >= span.to()) {
            span = spanAt(instant);
            recent = span;
        }
        return span.offset();
    }

    private Span spanAt(long instant) {
        Instant at = Instant.ofEpochSecond(instant);
        ZoneOffsetTransition previous = rules.previousTransition(at.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(at);
        return new Span(
                previous == null ? Long.MIN_VALUE : previous.toEpochSecond(),
                next == null ? Long.MAX_VALUE : next.toEpochSecond(),
                rules.getOffset(at).getTotalSeconds());
    }
}
