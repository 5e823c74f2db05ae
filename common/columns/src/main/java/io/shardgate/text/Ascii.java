package io.shardgate.text;

import io.shardgate.binary.LittleEndian;
import java.util.HexFormat;

/** Classifies and scans ASCII text in byte arrays, without allocating. */
public final class Ascii {
    /** The bits that are set in a word only if it has bytes outside ASCII. */
    public static final long HIGH_BITS = 0x8080808080808080L;

    private static final long HUGE_EXPONENT = 1L << 40;
    private static final long ONES = 0x0101010101010101L;
    private static final long ZEROS = '0' * ONES;
    private static final int[] POWERS_OF_TEN = {1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000};

    private Ascii() {}

    public static boolean isDigit(int b) {
        return b >= '0' && b <= '9';
    }

    public static boolean isSpace(int b) {
        return b <= ' ' && (b == ' ' || b == '\n' || b == '\t' || b == '\r');
    }

    /** The value of a hexadecimal digit, or -1. */
    public static int hexValue(int b) {
        return b >= 0 && HexFormat.isHexDigit(b) ? HexFormat.fromHexDigit(b) : -1;
    }

    /** The offset of the first such character, or {@code to}. It searches eight bytes at a time. */
    public static int indexOf(byte[] text, int from, int to, char wanted) {
        for (int at = from; at < to; at += Long.BYTES) {
            long found = firstMatch(LittleEndian.read(text, at, Math.min(Long.BYTES, to - at)), wanted);
            if (found != 0) {
                return Math.min(to, at + (Long.numberOfTrailingZeros(found) >>> 3));
            }
        }
        return to;
    }

    /** Returns a mask whose lowest set bit is in the word's first such character. Higher bits are meaningless. */
    public static long firstMatch(long word, char wanted) {
        long differences = word ^ (wanted * ONES);
        return (differences - ONES) & ~differences & HIGH_BITS;
    }

    public static int skipSpaces(byte[] text, int from, int to) {
        int at = from;
        while (at < to && isSpace(text[at])) {
            at++;
        }
        return at;
    }

    /** The offset at which the text ends once its trailing white space is removed. */
    public static int trimEnd(byte[] text, int from, int to) {
        int end = to;
        while (end > from && isSpace(text[end - 1])) {
            end--;
        }
        return end;
    }

    /** Whether the text equals the word in any case. The word must consist of lower-case letters. */
    public static boolean equalsIgnoreCase(byte[] text, int from, int to, String word) {
        if (to - from != word.length()) {
            return false;
        }
        for (int i = from; i < to; i++) {
            if ((text[i] | 0x20) != word.charAt(i - from)) {
                return false;
            }
        }
        return true;
    }

    /** Whether the text is digits with an optional sign, point and exponent. */
    public static boolean isNumber(byte[] text, int from, int to) {
        int start = skipSign(text, from, to);
        int at = skipDigits(text, start, to);
        int digits = at - start;
        if (at < to && text[at] == '.') {
            at = skipDigits(text, at + 1, to);
            digits = at - start - 1;
        }
        if (at < to && (text[at] | 0x20) == 'e') {
            int exponent = skipSign(text, at + 1, to);
            at = exponent < to ? skipDigits(text, exponent, to) : at;
        }
        return digits > 0 && at == to;
    }

    public static int skipSign(byte[] text, int at, int to) {
        return at < to && (text[at] == '-' || text[at] == '+') ? at + 1 : at;
    }

    public static int skipDigits(byte[] text, int from, int to) {
        int at = from;
        while (at < to && isDigit(text[at])) {
            at++;
        }
        return at;
    }

    /** Parses the exponent whose letter E is at {@code letter}, or returns 0 if the number ends there. */
    public static long parseExponent(byte[] text, int letter, int to) {
        long exponent = 0;
        for (int i = skipSign(text, letter + 1, to); i < to; i++) {
            exponent = Math.min(HUGE_EXPONENT, exponent * 10 + (text[i] - '0'));
        }
        return letter < to && text[letter + 1] == '-' ? -exponent : exponent;
    }

    /** The offset at which a number ends once a fraction of only zeros, as in {@code 1.0}, is removed. */
    public static int trimZeroFraction(byte[] text, int from, int to) {
        int zeros = to;
        while (zeros > from && text[zeros - 1] == '0') {
            zeros--;
        }
        return zeros < to && zeros > from && text[zeros - 1] == '.' ? zeros - 1 : to;
    }

    /** Parses up to 18 digits, or returns -1 if any byte is not a digit. */
    public static long parseDigits(byte[] text, int from, int to) {
        long value = 0;
        int i = from;
        for (; to - i >= Long.BYTES; i += Long.BYTES) {
            long eight = eightDigits(LittleEndian.readLong(text, i));
            if (eight < 0) {
                return -1;
            }
            value = value * 100_000_000 + eight;
        }
        // The last few digits are padded with leading zeros, because a loop over them would often be mispredicted.
        int rest = Math.max(0, to - i);
        int padding = Long.BYTES - rest;
        long last = eightDigits(
                LittleEndian.read(text, i, rest) << (4 * padding) << (4 * padding) | ZEROS >>> (Byte.SIZE * rest));
        return last < 0 ? -1 : value * POWERS_OF_TEN[rest] + last;
    }

    /** Counts the digits with which a little-endian word begins. */
    public static int leadingDigits(long word) {
        return Long.numberOfTrailingZeros(nonDigits(word)) >>> 3;
    }

    /** Parses two digits, or returns -1 if either byte is not a digit. */
    public static int parseTwoDigits(byte[] text, int at) {
        return isDigit(text[at]) && isDigit(text[at + 1]) ? (text[at] - '0') * 10 + (text[at + 1] - '0') : -1;
    }

    /**
     * Parses the eight digits in a little-endian word, or returns -1 if any byte is not a digit. It combines
     * neighbouring digits into pairs, the pairs into fours, and the fours into the result.
     */
    private static long eightDigits(long word) {
        if (nonDigits(word) != 0) {
            return -1;
        }
        long digits = word - ZEROS;
        long pairs = (digits * 10 + (digits >>> 8)) & 0x00FF00FF00FF00FFL;
        long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000FFFF0000FFFFL;
        return (fours * 10_000 + (fours >>> 32)) & 0xFFFFFFFFL;
    }

    /** Returns a mask whose lowest set bit is in the first byte that is no digit. Higher bits are meaningless. */
    private static long nonDigits(long word) {
        return ((word - ZEROS) | (word + 0x4646464646464646L)) & HIGH_BITS;
    }
}
