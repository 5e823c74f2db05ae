package io.shardgate.text.codec;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.text.TextBuffer;
import java.util.Arrays;

/** Converts between decimal digits and little-endian two's complement numbers of 8, 16 or 32 bytes, without allocating. */
final class WideDigits {
    /** Digits are read in groups of 18, the most that a long can hold. */
    private static final long READ_GROUP = 1_000_000_000_000_000_000L;
    /** Digits are printed in groups of 9, so that a remainder and the next 32 bits fit in a long. */
    private static final long PRINT_GROUP = 1_000_000_000;

    private static final int PRINT_GROUP_DIGITS = 9;
    /** The 78 digits of the largest UInt256, in whole groups. */
    private static final int MAX_DIGITS = 81;

    private WideDigits() {}

    /**
     * Reads the first {@code count} digits of {@code text[from, to)} as an unsigned number. A point is passed over, and
     * zeros follow the last digit. Returns false if the number does not fit.
     */
    static boolean read(byte[] text, int from, int to, long count, byte[] number, int at, int width) {
        Arrays.fill(number, at, at + width, (byte) 0);
        boolean isZero = true;
        int next = from;
        for (long left = count; left > 0 && (next < to || !isZero); ) {
            long group = 0;
            long factor = 1;
            for (; left > 0 && factor < READ_GROUP; left--, factor *= 10) {
                next += next < to && text[next] == '.' ? 1 : 0;
                group = group * 10 + (next < to ? text[next++] - '0' : 0);
            }
            isZero &= group == 0;
            if (multiplyAndAdd(number, at, width, factor, group) != 0) {
                return false;
            }
        }
        return true;
    }

    /** Prints a number of which {@code scale} digits follow the point. Zeros that end the fraction are left out. */
    static void print(BytesColumn numbers, int row, boolean signed, int scale, TextBuffer into) {
        int width = numbers.length(row);
        int start = into.extend(MAX_DIGITS + width);
        System.arraycopy(numbers.bytes(), numbers.start(row), into.bytes(), start + MAX_DIGITS, width);
        printInPlace(into, start, width, signed, scale);
    }

    static void print(long unscaled, int scale, TextBuffer into) {
        int start = into.extend(MAX_DIGITS + Long.BYTES);
        LittleEndian.writeLong(into.bytes(), start + MAX_DIGITS, unscaled);
        printInPlace(into, start, Long.BYTES, /* signed= */ true, scale);
    }

    static void negate(byte[] number, int at, int width) {
        boolean carries = true;
        for (int i = at; i < at + width; i += Long.BYTES) {
            long word = LittleEndian.readLong(number, i);
            LittleEndian.writeLong(number, i, carries ? -word : ~word);
            carries &= word == 0;
        }
    }

    static boolean isZero(byte[] number, int at, int width) {
        long bits = 0;
        for (int i = at; i < at + width; i += Long.BYTES) {
            bits |= LittleEndian.readLong(number, i);
        }
        return bits == 0;
    }

    /** Returns what is carried out of the highest word. */
    private static long multiplyAndAdd(byte[] number, int at, int width, long factor, long addend) {
        long carry = addend;
        for (int i = at; i < at + width; i += Long.BYTES) {
            long word = LittleEndian.readLong(number, i);
            long low = word * factor + carry;
            // multiplyHigh is signed, so a word with its top bit set needs the factor added once more.
            long high = Math.multiplyHigh(word, factor) + (word < 0 ? factor : 0);
            carry = high + (Long.compareUnsigned(low, carry) < 0 ? 1 : 0);
            LittleEndian.writeLong(number, i, low);
        }
        return carry;
    }

    /** Returns the remainder. */
    private static long divideByGroup(byte[] number, int at, int width) {
        long remainder = 0;
        for (int i = at + width - Integer.BYTES; i >= at; i -= Integer.BYTES) {
            long dividend = remainder << Integer.SIZE | LittleEndian.readUnsignedInt(number, i);
            LittleEndian.writeInt(number, i, (int) (dividend / PRINT_GROUP));
            remainder = dividend % PRINT_GROUP;
        }
        return remainder;
    }

    /**
     * From {@code start} on, the buffer has room for the digits and then a copy of the number. The digits are written
     * from the right, and then moved to the front.
     */
    private static void printInPlace(TextBuffer into, int start, int width, boolean signed, int scale) {
        byte[] space = into.bytes();
        int number = start + MAX_DIGITS;
        boolean negative = signed && space[number + width - 1] < 0;
        if (negative) {
            negate(space, number, width);
        }
        int point = number - scale;
        int first = number;
        while (first >= point || !isZero(space, number, width)) {
            long group = divideByGroup(space, number, width);
            for (int i = 0; i < PRINT_GROUP_DIGITS; i++, group /= 10) {
                space[--first] = (byte) ('0' + group % 10);
            }
        }
        while (first < point - 1 && space[first] == '0') {
            first++;
        }
        int last = number;
        while (last > point && space[last - 1] == '0') {
            last--;
        }
        // At least three places before the digits are free, so the sign and the point overwrite none of them.
        into.truncate(start);
        (negative ? into.append('-') : into).append(space, first, point);
        if (last > point) {
            into.append('.').append(space, point, last);
        }
    }
}
