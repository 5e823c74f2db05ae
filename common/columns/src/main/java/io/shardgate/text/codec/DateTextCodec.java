package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.Settings;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.type.SimpleType;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.time.temporal.ValueRange;
import java.util.regex.Pattern;

/** Parses and prints Date and Date32, whose values are days since 1970. */
final class DateTextCodec implements ValueParser {
    static final int LENGTH = "2025-03-04".length();
    /** What {@link #days} returns if the text does not have the form of a date. */
    static final int MALFORMED = Integer.MIN_VALUE;
    /** What {@link #days} returns if the text has the right form, but the calendar has no such day. */
    static final int NO_SUCH_DAY = Integer.MIN_VALUE + 1;

    private static final int DAYS_BEFORE_1970 = 719_468;
    private static final Pattern MIDNIGHT = Pattern.compile("[T ]00:00(:00(\\.0+)?)?(Z|\\+00:?00)?");

    private final SimpleType type;
    private final ValueRange range;
    private final DateTimeInputFormat inputFormat;

    DateTextCodec(SimpleType type, Settings settings) {
        this.type = type;
        range = ValueRanges.of(type);
        inputFormat = DateTimeInputFormat.of(settings);
    }

    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        if (ZeroDate.matches(text, from, to)) {
            into.appendZero();
            return;
        }
        int days = to - from == LENGTH ? days(text, from) : MALFORMED;
        if (days == MALFORMED) {
            days = parseOtherFormat(text, from, to);
        }
        if (days == NO_SUCH_DAY) {
            throw refusal(text, from, to, "the calendar has no such day");
        }
        append(days, text, from, to, into);
    }

    /** Parses a number of days since 1970. */
    void parseDays(byte[] text, int from, int to, Column into) {
        int start = Ascii.skipSign(text, from, to);
        int end = Ascii.trimZeroFraction(text, start, to);
        long days = start < end && end - start <= 18 ? Ascii.parseDigits(text, start, end) : -1;
        if (days < 0) {
            throw refusal(text, from, to, "expected YYYY-MM-DD in quotes, or whole days since 1970");
        }
        append(text[from] == '-' ? -days : days, text, from, to, into);
    }

    static void print(long days, TextBuffer into) {
        LocalDate date = LocalDate.ofEpochDay(days);
        into.appendDigits(date.getYear(), 4).append('-');
        into.appendDigits(date.getMonthValue(), 2).append('-').appendDigits(date.getDayOfMonth(), 2);
    }

    /** Parses the ten bytes {@code YYYY-MM-DD} into days since 1970. */
    static int days(byte[] text, int at) {
        int century = Ascii.parseTwoDigits(text, at);
        int yearOfCentury = Ascii.parseTwoDigits(text, at + 2);
        int month = Ascii.parseTwoDigits(text, at + 5);
        int day = Ascii.parseTwoDigits(text, at + 8);
        if ((century | yearOfCentury | month | day) < 0 || text[at + 4] != '-' || text[at + 7] != '-') {
            return MALFORMED;
        }
        int year = century * 100 + yearOfCentury;
        if (month < 1
                || month > 12
                || day < 1
                || (day > 28 && day > Month.of(month).length(Year.isLeap(year)))) {
            return NO_SUCH_DAY;
        }
        // Counting years from March puts the leap day last, so that a formula gives the day of the year.
        int marchYear = month > 2 ? year : year - 1;
        int dayOfYear = (153 * (month > 2 ? month - 3 : month + 9) + 2) / 5 + day - 1;
        return marchYear * 365 + marchYear / 4 - marchYear / 100 + marchYear / 400 + dayOfYear - DAYS_BEFORE_1970;
    }

    private int parseOtherFormat(byte[] text, int from, int to) {
        String iso = inputFormat.toIso(type, text, from, to);
        if (iso == null) {
            throw refusal(text, from, to, "expected YYYY-MM-DD");
        }
        if (iso.length() > LENGTH && !MIDNIGHT.matcher(iso.substring(LENGTH)).matches()) {
            throw refusal(text, from, to, "its time of day would be lost. Send YYYY-MM-DD, or use a DateTime column");
        }
        return days(iso.getBytes(UTF_8), 0);
    }

    private void append(long days, byte[] text, int from, int to, Column into) {
        if (!range.isValidValue(days)) {
            throw ParseErrors.outOfRange(type, text, from, to, ValueRanges.describe(type));
        }
        ((LongColumn) into).append(days);
    }

    private ShardgateException refusal(byte[] text, int from, int to, String reason) {
        return ParseErrors.invalidValue(ErrorCode.CANNOT_PARSE_DATE, type, text, from, to, reason);
    }
}
