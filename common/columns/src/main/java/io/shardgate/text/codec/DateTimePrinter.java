package io.shardgate.text.codec;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;

/** Prints DateTime and DateTime64. */
final class DateTimePrinter implements ValuePrinter {
    private final int precision;
    private final long ticksPerSecond;
    private final Style style;
    private final TimeZoneConverter zone;

    /** The values of {@code date_time_output_format}. */
    enum Style {
        /** {@code YYYY-MM-DD hh:mm:ss[.fraction]} in the type's time zone. */
        SIMPLE,
        /** {@code YYYY-MM-DDThh:mm:ss[.fraction]Z}. */
        ISO,
        /** Seconds since 1970, with their fraction. */
        UNIX_TIMESTAMP;

        static Style of(Settings settings) {
            return valueOf(settings.get(FormatSettings.DATE_TIME_OUTPUT_FORMAT).toUpperCase(Locale.ROOT));
        }
    }

    DateTimePrinter(int precision, ZoneId zoneId, Style style) {
        this.precision = precision;
        ticksPerSecond = ValueRanges.powerOfTen(precision);
        this.style = style;
        zone = new TimeZoneConverter(style == Style.ISO ? ZoneOffset.UTC : zoneId);
    }

    @Override
    public void print(Column column, int row, TextBuffer into) {
        long ticks = ((LongColumn) column).get(row);
        if (style == Style.UNIX_TIMESTAMP) {
            if (ticks < 0) {
                into.append('-');
            }
            into.appendNumber(Math.abs(ticks / ticksPerSecond));
            printFraction(Math.abs(ticks % ticksPerSecond), into);
            return;
        }
        long local = zone.toLocal(Math.floorDiv(ticks, ticksPerSecond));
        int secondOfDay = Math.floorMod(local, ValueRanges.SECONDS_PER_DAY);
        DateTextCodec.print(Math.floorDiv(local, ValueRanges.SECONDS_PER_DAY), into);
        into.append(style == Style.ISO ? 'T' : ' ').appendDigits(secondOfDay / 3600, 2);
        into.append(':').appendDigits(secondOfDay / 60 % 60, 2);
        into.append(':').appendDigits(secondOfDay % 60, 2);
        printFraction(Math.floorMod(ticks, ticksPerSecond), into);
        if (style == Style.ISO) {
            into.append('Z');
        }
    }

    private void printFraction(long ticks, TextBuffer into) {
        if (precision > 0) {
            into.append('.').appendDigits(ticks, precision);
        }
    }
}
