package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shardgate.error.ErrorCode;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.DataType;
import java.time.Month;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values of {@code date_time_input_format}. Each rewrites the formats that it allows as ISO 8601. */
enum DateTimeInputFormat {
    BASIC,
    BEST_EFFORT,
    BEST_EFFORT_US;

    private static final int MAX_LENGTH = 80;
    private static final List<String> MONTHS =
            Stream.of(Month.values()).map(Month::name).toList();

    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?";
    private static final String TIME = "(?:(?:T|:|,? +)(?<hour>\\d\\d?):(?<minute>\\d\\d)"
            + "(?::(?<second>\\d\\d)(?<fraction>[.,]\\d+)?)?(?: *(?<half>[ap])m)?";
    private static final String ZONE =
            " *(?<zone>Z|UTC|GMT|(?:UTC|GMT)?(?<offset>[-+]\\d\\d(?::?\\d\\d)?)(?: [a-z]{3,5})?)?)?";

    private static final Pattern YEAR_FIRST =
            pattern("(?<year>\\d{4})([-/.])(?<month>\\d\\d?)\\2(?<day>\\d\\d?)" + TIME);
    private static final Pattern COMPACT = pattern("(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)"
            + "(?:[T ]?(?<hour>\\d\\d):?(?<minute>\\d\\d):?(?<second>\\d\\d)(?<fraction>[.,]\\d+)?(?<half>)");
    private static final Pattern YEAR_LAST =
            pattern("(?<month>\\d\\d?)([-/.])(?<day>\\d\\d?)\\2(?<year>\\d{4})" + TIME);
    private static final Pattern DAY_THEN_NAME =
            pattern(WEEKDAY + "(?<day>\\d\\d?)[-/ ](?<month>[a-z]{3,9})[-/ ](?<year>\\d{4})" + TIME);
    private static final Pattern NAME_THEN_DAY =
            pattern(WEEKDAY + "(?<month>[a-z]{3,9}) +(?<day>\\d\\d?),? (?<year>\\d{4})" + TIME);

    static DateTimeInputFormat of(Settings settings) {
        return switch (settings.get(FormatSettings.DATE_TIME_INPUT_FORMAT)) {
            case "basic" -> BASIC;
            case "best_effort_us" -> BEST_EFFORT_US;
            default -> BEST_EFFORT;
        };
    }

    /** Returns the date or time in ISO 8601, or null if its format is unknown. An ambiguous date is refused. */
    @Nullable
    String toIso(DataType type, byte[] text, int from, int to) {
        Matcher match = to - from > MAX_LENGTH ? null : match(new String(text, from, to - from, ISO_8859_1));
        if (match == null) {
            return null;
        }
        int month = month(match.group("month"));
        int day = Integer.parseInt(match.group("day"));
        if (match.pattern().equals(YEAR_LAST)) {
            if (month > 12) {
                return iso(match, day, month);
            } else if (day <= 12 && day != month && this != BEST_EFFORT_US) {
                throw ParseErrors.invalidValue(
                        ErrorCode.INCORRECT_DATA,
                        type,
                        text,
                        from,
                        to,
                        "either number could be the month. Write YYYY-MM-DD, or if the month comes first,"
                                + " set date_time_input_format=best_effort_us");
            }
        }
        return month < 0 ? null : iso(match, month, day);
    }

    private @Nullable Matcher match(String text) {
        List<Pattern> patterns = this == BASIC
                ? List.of(YEAR_FIRST, COMPACT)
                : List.of(YEAR_FIRST, COMPACT, YEAR_LAST, DAY_THEN_NAME, NAME_THEN_DAY);
        for (Pattern pattern : patterns) {
            Matcher match = pattern.matcher(text);
            if (match.matches()) {
                return match;
            }
        }
        return null;
    }

    private static @Nullable String iso(Matcher match, int month, int day) {
        TextBuffer iso = new TextBuffer().append(match.group("year"));
        iso.append('-').appendDigits(month, 2).append('-').appendDigits(day, 2);
        if (match.group("hour") == null) {
            return iso.toString();
        }
        int hour = Integer.parseInt(match.group("hour"));
        String half = group(match, "half", "");
        if (!half.isEmpty()) {
            if (hour > 12) {
                return null;
            }
            hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
        }
        iso.append(' ').appendDigits(hour, 2).append(':').append(match.group("minute"));
        iso.append(':').append(group(match, "second", "00")).append(group(match, "fraction", ""));
        return iso + (match.group("zone") == null ? "" : group(match, "offset", "Z"));
    }

    private static String group(Matcher match, String name, String otherwise) {
        return Objects.requireNonNullElse(match.group(name), otherwise);
    }

    /** Returns a month's number from its digits or the start of its English name, or -1 if it is neither. */
    private static int month(String text) {
        if (Ascii.isDigit(text.charAt(0))) {
            return Integer.parseInt(text);
        }
        String start = text.toUpperCase(Locale.ROOT);
        return IntStream.rangeClosed(1, MONTHS.size())
                .filter(month -> MONTHS.get(month - 1).startsWith(start))
                .findAny()
                .orElse(-1);
    }

    private static Pattern pattern(String dateAndTime) {
        return Pattern.compile(dateAndTime + ZONE, Pattern.CASE_INSENSITIVE);
    }
}
