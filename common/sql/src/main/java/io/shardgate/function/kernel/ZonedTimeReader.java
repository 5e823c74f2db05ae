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
 * Reads the values of a date or time type in a time zone. An <i>epoch second</i> counts from 1970 in UTC, and a
 * <i>local second</i> is the same count as the zone's clocks show it. A date stands for its first moment. The class is
 * thread-safe.
 */
public final class ZonedTimeReader {
    private final DataType type;
    private final @Nullable ZoneId declaredZone;
    private final ZoneRules rules;
    private final long ticksPerSecond;

    /**
     * Caches the last offset that was looked up, since neighbouring rows are close in time. Threads may race to replace
     * it, which is harmless because a period is immutable.
     */
    private OffsetPeriod recent = new OffsetPeriod(0, 0, 0);

    /** The zone has this offset during the epoch seconds {@code [from, to)}. */
    private record OffsetPeriod(long from, long to, int offset) {}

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
        // The test avoids a division, which would cost more than the rest of a row's work.
        return ticksPerSecond == 1 ? value : Math.floorDiv(value, ticksPerSecond);
    }

    /** Converts a value to units of 10^-scale seconds since 1970. */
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
        long epochSecond = epochSecond(value);
        return epochSecond + offset(epochSecond);
    }

    public long epochDay(long value) {
        return TypeTraits.isDate(type) ? value : Math.floorDiv(localSecond(value), GregorianDays.DAY);
    }

    public long secondOfDay(long value) {
        return Math.floorMod(localSecond(value), GregorianDays.DAY);
    }

    /**
     * If a local time occurs twice, the earlier is taken. One that the clocks skip is read with the offset before the
     * skip.
     */
    public long epochSecondOfLocal(long local) {
        int before = offset(local - GregorianDays.DAY);
        if (offset(local - before) == before) {
            return local - before;
        }
        int after = offset(local + GregorianDays.DAY);
        return local - (offset(local - after) == after ? after : before);
    }

    /**
     * Returns the value to which the start of a period is raised if it lies before the result type's range. The default
     * of Date and DateTime is zero, whose week began in 1969, and a partition key must not refuse such rows.
     */
    public long lowerBound(DataType result) {
        boolean startsIn1970 = type == DATE || type instanceof DateTimeType;
        return startsIn1970 ? ValueRanges.of(result).getMinimum() : Long.MIN_VALUE;
    }

    public int offset(long epochSecond) {
        OffsetPeriod period = recent;
        if (epochSecond < period.from() || epochSecond >= period.to()) {
            period = periodAt(epochSecond);
            recent = period;
        }
        return period.offset();
    }

    private OffsetPeriod periodAt(long epochSecond) {
        Instant at = Instant.ofEpochSecond(epochSecond);
        ZoneOffsetTransition previous = rules.previousTransition(at.plusSeconds(1));
        ZoneOffsetTransition next = rules.nextTransition(at);
        return new OffsetPeriod(
                previous == null ? Long.MIN_VALUE : previous.toEpochSecond(),
                next == null ? Long.MAX_VALUE : next.toEpochSecond(),
                rules.getOffset(at).getTotalSeconds());
    }
}
