package io.shardgate.function.scalar.datetime;

import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.kernel.GregorianDays;
import io.shardgate.sql.ast.SqlPrinter;
import java.util.Arrays;
import java.util.Locale;

/** The unit of an INTERVAL, defined as a multiple of the finest unit of its kind. */
public enum IntervalUnit {
    NANOSECOND(Kind.FRACTION, 9, "ns"),
    MICROSECOND(Kind.FRACTION, 6, "us|u"),
    MILLISECOND(Kind.FRACTION, 3, "ms"),
    SECOND(Kind.SECONDS, 1, "ss|s"),
    MINUTE(Kind.SECONDS, GregorianDays.MINUTE, "mi|n"),
    HOUR(Kind.SECONDS, GregorianDays.HOUR, "hh|h"),
    DAY(Kind.DAYS, 1, "dd|d"),
    WEEK(Kind.DAYS, 7, "wk|ww"),
    MONTH(Kind.MONTHS, 1, "mm|m"),
    QUARTER(Kind.MONTHS, 3, "qq|q"),
    YEAR(Kind.MONTHS, 12, "yyyy|yy");

    /** Days and months follow the zone's calendar, so they have no fixed length. */
    public enum Kind {
        FRACTION,
        SECONDS,
        DAYS,
        MONTHS
    }

    private final Kind kind;
    private final int size;

    private final String abbreviations;

    IntervalUnit(Kind kind, int size, String abbreviations) {
        this.abbreviations = abbreviations;
        this.kind = kind;
        this.size = size;
    }

    public static IntervalUnit named(FunctionArguments arguments, int index) {
        String name = arguments.constantString(index);
        return Arrays.stream(values())
                .filter(unit -> name.matches("(?i)" + unit.name() + "s?|" + unit.abbreviations))
                .findAny()
                .orElseThrow(() -> arguments.badArguments(
                        "takes a unit from 'nanosecond' to 'year', not " + SqlPrinter.quoteString(name)));
    }

    public Kind kind() {
        return kind;
    }

    /** Returns the length in seconds, days or months, by kind. For a fraction of a second it is the decimal places. */
    public int size() {
        return size;
    }

    /** Returns the unit as function names spell it, such as {@code Day} in {@code addDays}. */
    public String title() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
}
