package io.shardgate.function.kernel;

/**
 * Arithmetic of the Gregorian calendar that allocates nothing, unlike {@code java.time}. A day is counted from
 * 1970-01-01, and a month from January of the year 0.
 */
public final class GregorianDays {
    public static final int MINUTE = 60;
    public static final int HOUR = 3600;
    public static final int DAY = 86_400;

    private static final int DAYS_PER_400_YEARS = 146_097;

    /** The days from 1 March of the year 0. Years that begin in March have their leap day at the end. */
    private static final int DAYS_BEFORE_1970 = 719_468;

    private GregorianDays() {}

    /** Returns the number of the day's month: twelve times the year, plus the month counted from 0. */
    public static long monthNumber(long day) {
        long shifted = day + DAYS_BEFORE_1970;
        long year = Math.floorDiv(400 * shifted + 591, DAYS_PER_400_YEARS);
        year -= shifted < daysBefore(year) ? 1 : 0;
        return 12 * year + (5 * (shifted - daysBefore(year)) + 2) / 153 + 2;
    }

    /** Returns the first day of the month with this {@link #monthNumber}. */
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

    /** Returns 1 for Monday, up to 7 for Sunday. */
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

    /** Moves a day by whole months. If the new month is too short, the result is its last day. */
    public static long plusMonths(long day, long amount) {
        long months = monthNumber(day) + amount;
        return Math.min(firstDayOfMonth(months) + dayOfMonth(day), firstDayOfMonth(months + 1)) - 1;
    }

    private static long daysBefore(long year) {
        return 365 * year + Math.floorDiv(year, 4) - Math.floorDiv(year, 100) + Math.floorDiv(year, 400);
    }
}
