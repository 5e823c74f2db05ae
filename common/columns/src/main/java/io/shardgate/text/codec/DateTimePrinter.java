package io.shardgate.text.codec;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import java.time.ZoneId;

/** Prints DateTime and DateTime64 as {@code YYYY-MM-DD hh:mm:ss[.fraction]} in the type's time zone. */
final class DateTimePrinter implements ValuePrinter {
    private final int precision;
    private final long ticksPerSecond;
    private final TimeZoneConverter zone;

    DateTimePrinter(int precision, ZoneId zoneId) {
        this.precision = precision;
        ticksPerSecond = ValueRanges.powerOfTen(precision);
        zone = new TimeZoneConverter(zoneId);
    }

    @Override
    public void print(Column column, int row, TextBuffer into) {
        long ticks = ((LongColumn) column).get(row);
        long local = zone.toLocal(Math.floorDiv(ticks, ticksPerSecond));
        int secondOfDay = Math.floorMod(local, ValueRanges.SECONDS_PER_DAY);
        DateTextCodec.print(Math.floorDiv(local, ValueRanges.SECONDS_PER_DAY), into);
        into.append(' ').appendDigits(secondOfDay / 3600, 2);
        into.append(':').appendDigits(secondOfDay / 60 % 60, 2);
        into.append(':').appendDigits(secondOfDay % 60, 2);
        if (precision > 0) {
            into.append('.').appendDigits(Math.floorMod(ticks, ticksPerSecond), precision);
        }
    }
}
