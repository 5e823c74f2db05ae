package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.Settings;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.ValueParser;
import io.shardgate.type.DataType;
import java.time.ZoneId;
import java.time.temporal.ValueRange;

/**
 * Parses DateTime and DateTime64. ISO 8601 and epoch numbers are parsed without allocating; {@link DateTimeInputFormat}
 * first rewrites the rarer formats as ISO 8601. Fractions of a second are truncated to the column's precision.
 */
final class DateTimeParser implements ValueParser {
    // The parsing methods return these values for a failure. At any precision, they lie far below the year 1900.
    private static final long MALFORMED = Long.MIN_VALUE;
    private static final long NO_SUCH_TIME = Long.MIN_VALUE + 1;
    private static final long SKIPPED = Long.MIN_VALUE + 2;
    private static final long OUT_OF_RANGE = Long.MIN_VALUE + 3;

    private static final int EPOCH_SECONDS_DIGITS = 10;
    private static final int MAX_OFFSET_HOURS = 18;

    private final DataType type;
    private final int precision;
    private final long ticksPerSecond;
    private final ValueRange range;
    private final TimeZoneConverter zone;
    private final DateTimeInputFormat inputFormat;

    DateTimeParser(DataType type, int precision, ZoneId zoneId, Settings settings) {
        this.type = type;
        this.precision = precision;
        ticksPerSecond = ValueRanges.powerOfTen(precision);
        range = ValueRanges.of(type);
        zone = new TimeZoneConverter(zoneId);
        inputFormat = DateTimeInputFormat.of(settings);
    }

    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        long ticks = ZeroDate.matches(text, from, to) ? 0 : parseIso(text, from, to);
        if (ticks == MALFORMED) {
            ticks = epochInText(text, from, to);
        }
        if (ticks == MALFORMED) {
            String iso = inputFormat.toIso(type, text, from, to);
            ticks = iso == null ? MALFORMED : parseIso(iso.getBytes(UTF_8), 0, iso.length());
        }
        append(ticks, text, from, to, into);
    }

    /**
     * Parses an unquoted number. If its length does not imply a unit, it counts the column's ticks, as in ClickHouse.
     */
    void parseEpoch(byte[] text, int from, int to, Column into) {
        long ticks = countsTicks(text, from, to) ? signedDigits(text, from, to) : epoch(text, from, to, precision);
        append(ticks, text, from, to, into);
    }

    /**
     * Whether a DateTime64 takes this number as ticks although it could be seconds. As seconds, a negative integer
     * would be before 1970, and ten digits above 2^31 would be after 2038. Such a number is far more often the ticks of
     * a time near 1970.
     */
    private boolean countsTicks(byte[] text, int from, int to) {
        int start = Ascii.skipSign(text, from, to);
        if (precision == 0 || start == to || (text[from] != '-' && to - start != EPOCH_SECONDS_DIGITS)) {
            return false;
        }
        return text[from] == '-'
                ? Ascii.skipDigits(text, start, to) == to
                : Ascii.parseDigits(text, start, to) > 1L << 31;
    }

    private static long signedDigits(byte[] text, int from, int to) {
        long magnitude = 0;
        for (int at = Ascii.skipSign(text, from, to); at < to; at++) {
            if (magnitude >= Long.MAX_VALUE / 10) {
                return OUT_OF_RANGE;
            }
            magnitude = magnitude * 10 + (text[at] - '0');
        }
        return text[from] == '-' ? -magnitude : magnitude;
    }

    /** Parses {@code YYYY-MM-DD[ hh:mm[:ss[.fraction]][zone]]} into ticks. */
    private long parseIso(byte[] text, int from, int to) {
        int days = to - from < DateTextCodec.LENGTH ? DateTextCodec.MALFORMED : DateTextCodec.days(text, from);
        if (days == DateTextCodec.MALFORMED || days == DateTextCodec.NO_SUCH_DAY) {
            return days == DateTextCodec.MALFORMED ? MALFORMED : NO_SUCH_TIME;
        }
        long midnight = (long) days * ValueRanges.SECONDS_PER_DAY;
        int at = from + DateTextCodec.LENGTH;
        if (at == to) {
            return inZone(midnight, 0);
        }
        if (to - at < " hh:mm".length() || (text[at] != ' ' && text[at] != 'T') || text[at + 3] != ':') {
            return MALFORMED;
        }
        int hour = Ascii.parseTwoDigits(text, at + 1);
        int minute = Ascii.parseTwoDigits(text, at + 4);
        int second = 0;
        long fraction = 0;
        at += " hh:mm".length();
        if (to - at >= ":ss".length() && text[at] == ':') {
            second = Ascii.parseTwoDigits(text, at + 1);
            at += ":ss".length();
            if (to - at > 1 && (text[at] == '.' || text[at] == ',') && Ascii.isDigit(text[at + 1])) {
                int end = Ascii.skipDigits(text, at + 1, to);
                fraction = fraction(text, at + 1, end);
                at = end;
            }
        }
        if ((hour | minute | second) < 0) {
            return MALFORMED;
        } else if (hour > 23 || minute > 59 || second > 59) {
            return NO_SUCH_TIME;
        }
        long local = midnight + (hour * 3600 + minute * 60 + second);
        if (at == to) {
            return inZone(local, fraction);
        }
        long offset = inputFormat == DateTimeInputFormat.BASIC ? MALFORMED : offset(text, at, to);
        return offset == MALFORMED ? MALFORMED : ticks(local - offset, fraction);
    }

    /** Parses an offset from UTC into seconds. It is written as Z, ±hh, ±hhmm or ±hh:mm. */
    private static long offset(byte[] text, int at, int to) {
        int length = to - at;
        if (length == 1 && text[at] == 'Z') {
            return 0;
        }
        boolean hasMinutes = length == 5 || (length == 6 && text[at + 3] == ':');
        if ((text[at] != '+' && text[at] != '-') || !(length == 3 || hasMinutes)) {
            return MALFORMED;
        }
        int hours = Ascii.parseTwoDigits(text, at + 1);
        int minutes = hasMinutes ? Ascii.parseTwoDigits(text, to - 2) : 0;
        if ((hours | minutes) < 0 || hours > MAX_OFFSET_HOURS || minutes > 59) {
            return MALFORMED;
        }
        return (hours * 3600L + minutes * 60L) * (text[at] == '-' ? -1 : 1);
    }

    /**
     * Parses text as an epoch time, but only at some lengths, since digits could also be a year, YYYYMMDD or a
     * spreadsheet's day number.
     */
    private long epochInText(byte[] text, int from, int to) {
        int start = Ascii.skipSign(text, from, to);
        int digits = Ascii.skipDigits(text, start, to) - start;
        if (inputFormat == DateTimeInputFormat.BASIC) {
            return epoch(text, from, to, digits <= EPOCH_SECONDS_DIGITS ? 0 : precision);
        }
        return unitByLength(digits) >= 0 || (digits == 1 && text[start] == '0') ? epoch(text, from, to, 0) : MALFORMED;
    }

    /**
     * Infers an epoch time's unit from its length, assuming a date near the present. Returns 0 for seconds, 3 for
     * milliseconds and so on, or -1 if no unit fits.
     */
    private static int unitByLength(int digits) {
        return switch (digits) {
            case 9, EPOCH_SECONDS_DIGITS -> 0;
            case 13, 16, 19 -> digits - EPOCH_SECONDS_DIGITS;
            default -> -1;
        };
    }

    private long epoch(byte[] text, int from, int to, int defaultUnit) {
        int start = Ascii.skipSign(text, from, to);
        int point = Ascii.skipDigits(text, start, to);
        boolean hasFraction = point < to;
        if (point == start || (hasFraction && (text[point] != '.' || Ascii.skipDigits(text, point + 1, to) < to))) {
            return MALFORMED;
        }
        int unit = unitByLength(point - start);
        if (unit < 0) {
            unit = hasFraction ? 0 : defaultUnit;
        }
        int secondsEnd = Math.max(start, point - unit);
        if (secondsEnd - start > EPOCH_SECONDS_DIGITS + 1) {
            return OUT_OF_RANGE;
        }
        long fraction = Ascii.parseDigits(text, secondsEnd, point);
        if (unit >= precision) {
            fraction /= ValueRanges.powerOfTen(unit - precision);
        } else {
            fraction *= ValueRanges.powerOfTen(precision - unit);
            fraction += hasFraction ? fraction(text, point + 1, to) / ValueRanges.powerOfTen(unit) : 0;
        }
        long ticks = ticks(Ascii.parseDigits(text, start, secondsEnd), fraction);
        return text[from] == '-' && ticks != OUT_OF_RANGE ? -ticks : ticks;
    }

    /** Converts the digits after the decimal point into ticks. */
    private long fraction(byte[] text, int from, int to) {
        long ticks = 0;
        for (int i = from; i < from + precision; i++) {
            ticks = ticks * 10 + (i < to ? text[i] - '0' : 0);
        }
        return ticks;
    }

    private long inZone(long local, long fraction) {
        long instant = zone.toInstant(local);
        return instant == TimeZoneConverter.SKIPPED ? SKIPPED : ticks(instant, fraction);
    }

    private long ticks(long seconds, long fraction) {
        long whole = seconds * ticksPerSecond;
        boolean overflows = Math.multiplyHigh(seconds, ticksPerSecond) != whole >> 63 || whole + fraction < whole;
        return overflows ? OUT_OF_RANGE : whole + fraction;
    }

    private void append(long ticks, byte[] text, int from, int to, Column into) {
        if (!range.isValidValue(ticks)) {
            throw refusal(ticks, text, from, to);
        }
        ((LongColumn) into).append(ticks);
    }

    private ShardgateException refusal(long result, byte[] text, int from, int to) {
        String reason;
        if (result == MALFORMED) {
            reason = inputFormat == DateTimeInputFormat.BASIC
                    ? "expected YYYY-MM-DD hh:mm:ss or an epoch time. date_time_input_format=best_effort reads more"
                    : "expected YYYY-MM-DD hh:mm:ss, ISO 8601, or an epoch time of 9, 10, 13, 16 or 19 digits";
        } else if (result == NO_SUCH_TIME) {
            reason = "there is no such day or time of day";
        } else if (result == SKIPPED) {
            reason = "clocks in that zone skip this time. Give its offset from UTC, as in 2025-03-09T02:30:00-05:00";
        } else {
            return ParseErrors.outOfRange(type, text, from, to, ValueRanges.describe(type));
        }
        return ParseErrors.invalidValue(ErrorCode.CANNOT_PARSE_DATETIME, type, text, from, to, reason);
    }
}
