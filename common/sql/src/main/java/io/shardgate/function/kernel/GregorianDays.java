package io.shardgate.function.kernel;

/** The Gregorian calendar, on days since 1970 and months since the year 0, without the objects of {@code java.time}. */
public final class GregorianDays {
    public static final int MINUTE = 60;
    public static final int HOUR = 3600;
    public static final int DAY = 86_400;

    private static final int DAYS_PER_400_YEARS = 146_097;

    /** From 1 March of the year 0, which puts each leap day at the end of a year. */
    private static final int DAYS_BEFORE_1970 = 719_468;

    private GregorianDays() {}

    /** Twelve times the year, plus the month from 0. */
    public static long monthNumber(long day) {
        long shifted = day + DAYS_BEFORE_1970;
        long year = Math.floorDiv(400 * shifted + 591, DAYS_PER_400_YEARS);
        year -= shifted < daysBefore(year) ? 1 : 0;
        return 12 * year + (5 * (shifted - daysBefore(year)) + 2) / 153 + 2;
    }

    /** The first day of a month that is counted as {@link #monthNumber} counts it. */
    public static long firstDayOfMonth(long months) {
        long year = Math.floorDiv(months - 2, 12);
        return daysBefore(year) + (153L * Math.floorMod(months - 2, 12) + 2) / 5 - DAYS_BEFORE_1970;
    }

    public static long year(long day) {
        return monthNumber(day) / 12;
    }

    public static long month(long day) {
        return monthNumber(day) % 12 + 1;
    }

    public static long dayOfMonth(long day) {
        return day - firstDayOfMonth(monthNumber(day)) + 1;
    }

    public static long dayOfYear(long day) {
        return day - firstDayOfMonth(12 * year(day)) + 1;
    }

    /** From 1 for Monday to 7 for Sunday. */
    public static long dayOfWeek(long day) {
        return Math.floorMod(day + 3, 7) + 1L;
    }

    public static long quarter(long day) {
        return (month(day) + 2) / 3;
    }

    public static long isoYear(long day) {
        return year(thursday(day));
    }

    public static long isoWeek(long day) {
        return (dayOfYear(thursday(day)) + 6) / 7;
    }

    /** An ISO week belongs to the year of its Thursday. */
    private static long thursday(long day) {
        return day - dayOfWeek(day) + 4;
    }

    /** The same day of another month, or the last that the month has. */
    public static long plusMonths(long day, long amount) {
        long months = monthNumber(day) + amount;
        return Math.min(firstDayOfMonth(months) + dayOfMonth(day), firstDayOfMonth(months + 1)) - 1;
    }

    private static long daysBefore(long year) {
        return 365 * year + Math.floorDiv(year, 4) - Math.floorDiv(year, 100) + Math.floorDiv(year, 400);
    }
}
