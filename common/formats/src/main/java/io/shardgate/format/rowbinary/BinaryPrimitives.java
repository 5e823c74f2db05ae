package io.shardgate.format.rowbinary;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.binary.LittleEndian;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.InputBuffer;
import io.shardgate.text.TextBuffer;

/** Reads and writes the little-endian integers, LEB128 lengths and strings that RowBinary and Native are made of. */
public final class BinaryPrimitives {
    private BinaryPrimitives() {}

    /**
     * Consumes {@code count} bytes and returns their offset in {@link InputBuffer#bytes}. This may replace that array,
     * so read the field only after the call.
     */
    public static int take(InputBuffer input, int count) {
        if (input.limit - input.position < count && !input.has(count)) {
            throw InputBuffer.cutOff();
        }
        int start = input.position;
        input.position = start + count;
        return start;
    }

    public static long readUnsigned(InputBuffer input, int width) {
        int start = take(input, width);
        return InputBuffer.readLong(input.bytes, start) & (-1L >>> (Long.SIZE - Byte.SIZE * width));
    }

    public static boolean readFlag(InputBuffer input) {
        long flag = readUnsigned(input, 1);
        if (flag > 1) {
            throw ErrorCode.INCORRECT_DATA
                    .exception("A flag byte is " + flag + ", not 0 or 1. Check the order and the types of the columns")
                    .withDetail("value", Long.toString(flag));
        }
        return flag == 1;
    }

    /** Reads an unsigned LEB128 number of up to 63 bits. */
    public static long readVarUInt(InputBuffer input) {
        long count = 0;
        for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
            long next = readUnsigned(input, 1);
            count |= (next & 0x7F) << shift;
            if (next < 0x80) {
                return count;
            }
        }
        throw ErrorCode.INCORRECT_DATA.exception(
                "A length is impossibly large. Check the order and the types of the columns");
    }

    /** Reads the length of a string or a list, and refuses one that exceeds the limit of a row. */
    static int readLength(InputBuffer input) {
        long length = readVarUInt(input);
        input.checkRowLength(length);
        return (int) length;
    }

    /** Reads a column's name or type from a header. */
    public static String readName(InputBuffer input) {
        int length = readLength(input);
        int start = take(input, length);
        return new String(input.bytes, start, length, UTF_8);
    }

    public static void write(long value, int width, TextBuffer into) {
        int start = into.extend(Long.BYTES);
        LittleEndian.writeLong(into.bytes(), start, value);
        into.truncate(start + width);
    }

    /** Writes the numbers from {@code values[from]} to {@code values[to - 1]}, each in {@code width} bytes. */
    public static void writeEach(long[] values, int from, int to, int width, TextBuffer into) {
        int at = into.extend((to - from) * width + Long.BYTES);
        byte[] bytes = into.bytes();
        for (int i = from; i < to; i++, at += width) {
            LittleEndian.writeLong(bytes, at, values[i]);
        }
        into.truncate(at);
    }

    public static void writeVarUInt(long count, TextBuffer into) {
        long rest = count;
        for (; rest >= 0x80; rest >>>= 7) {
            into.append((int) rest | 0x80);
        }
        into.append((int) rest);
    }

    public static void writeName(String name, TextBuffer into) {
        byte[] bytes = name.getBytes(UTF_8);
        writeVarUInt(bytes.length, into);
        into.append(bytes);
    }
}
