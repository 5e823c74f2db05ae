package io.shardgate.text.codec;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.SimpleType;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Parses and prints IPv4 and IPv6 addresses. {@code InetAddress} is not used, because it looks up text that is not an
 * address in DNS, and prints IPv6 differently from ClickHouse.
 */
final class IpAddressTextCodec {
    private static final VarHandle GROUP = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle QUAD = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final int V6_BYTES = 16;
    private static final int V4_IN_V6 = 12;
    private static final char MAPPED = 0xFFFF;

    private IpAddressTextCodec() {}

    static void parseV4(byte[] text, int from, int to, Column into) {
        long address = readV4(text, from, to);
        if (address < 0) {
            throw ParseErrors.invalidValue(
                    ErrorCode.CANNOT_PARSE_IPV4,
                    SimpleType.IPV4,
                    text,
                    from,
                    to,
                    "expected four numbers up to 255, as in 192.0.2.1");
        }
        ((LongColumn) into).append(address);
    }

    static void parseV6(byte[] text, int from, int to, Column into) {
        BytesColumn column = (BytesColumn) into;
        int start = column.beginValue(V6_BYTES);
        Arrays.fill(column.bytes(), start, start + V6_BYTES, (byte) 0);
        long v4 = readV4(text, from, to);
        if (v4 >= 0) {
            GROUP.set(column.bytes(), start + V4_IN_V6 - 2, MAPPED);
            QUAD.set(column.bytes(), start + V4_IN_V6, (int) v4);
        } else if (!readV6(text, from, to, column.bytes(), start)) {
            throw ParseErrors.invalidValue(
                    ErrorCode.CANNOT_PARSE_IPV6,
                    SimpleType.IPV6,
                    text,
                    from,
                    to,
                    "expected an address such as 2001:db8::1");
        }
        column.endValue(start + V6_BYTES);
    }

    static void printV4(long address, TextBuffer into) {
        for (int shift = 24; shift > 0; shift -= Byte.SIZE) {
            into.appendNumber(address >> shift & 0xFF).append('.');
        }
        into.appendNumber(address & 0xFF);
    }

    /** Prints an IPv6 address. The first of the longest runs of two or more zero groups becomes {@code ::}. */
    static void printV6(Column column, int row, TextBuffer into) {
        byte[] bytes = ((BytesColumn) column).bytes();
        int start = ((BytesColumn) column).start(row);
        int gap = -1;
        int gapGroups = 1;
        for (int i = 0, zeros = 0; i < 8; i++) {
            zeros = group(bytes, start, i) == 0 ? zeros + 1 : 0;
            if (zeros > gapGroups) {
                gap = i + 1 - zeros;
                gapGroups = zeros;
            }
        }
        if (gap == 0 && (gapGroups == 6 || (gapGroups == 5 && group(bytes, start, 5) == MAPPED))) {
            printV4((int) QUAD.get(bytes, start + V4_IN_V6), into.append(gapGroups == 6 ? "::" : "::ffff:"));
            return;
        }
        for (int i = 0; i < 8; i += i == gap ? gapGroups : 1) {
            if (i == gap) {
                into.append("::");
            } else {
                into.append(i == 0 || i == gap + gapGroups ? "" : ":")
                        .append(Integer.toHexString(group(bytes, start, i)));
            }
        }
    }

    private static int group(byte[] bytes, int start, int index) {
        return (char) GROUP.get(bytes, start + 2 * index);
    }

    /** Returns the IPv4 address, or -1 if the text is not one. */
    private static long readV4(byte[] text, int from, int to) {
        long address = 0;
        for (int part = 0, at = from; part < 4; part++) {
            int end = Ascii.skipDigits(text, at, to);
            long value = end > at && end - at <= 3 ? Ascii.parseDigits(text, at, end) : -1;
            if (value < 0 || value > 0xFF || (part < 3 ? end == to || text[end] != '.' : end != to)) {
                return -1;
            }
            address = address << Byte.SIZE | value;
            at = end + 1;
        }
        return address;
    }

    private static boolean readV6(byte[] text, int from, int to, byte[] address, int start) {
        int end = start + V6_BYTES;
        boolean leadingGap = to - from >= 2 && text[from] == ':' && text[from + 1] == ':';
        int gap = leadingGap ? start : -1;
        int next = start;
        for (int at = leadingGap ? from + 2 : from; at < to; ) {
            long v4 = readV4(text, at, to);
            if (v4 >= 0 && next <= start + V4_IN_V6) {
                QUAD.set(address, next, (int) v4);
                next += Integer.BYTES;
                break;
            }
            int first = at;
            int value = 0;
            while (at < to && at - first < 4 && Ascii.hexValue(text[at]) >= 0) {
                value = value << 4 | Ascii.hexValue(text[at++]);
            }
            if (at == first || next == end || (at < to && (text[at] != ':' || at + 1 == to))) {
                return false;
            }
            GROUP.set(address, next, (char) value);
            next += 2;
            if (++at < to && text[at] == ':' && gap < 0) {
                gap = next;
                at++;
            }
        }
        if (gap < 0) {
            return next == end;
        }
        System.arraycopy(address, gap, address, gap + end - next, next - gap);
        Arrays.fill(address, gap, gap + end - next, (byte) 0);
        return next < end;
    }
}
