package io.shardgate.text;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;

/** Validates and encodes strict UTF-8, which has no overlong forms, no surrogates and nothing past U+10FFFF. */
public final class Utf8 {
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int REPLACEMENT_CHARACTER = 0xFFFD;

    private Utf8() {}

    public static boolean isValid(byte[] text, int from, int to) {
        return isAscii(text, from, to) || isValidBeyondAscii(text, from, to);
    }

    /**
     * Whether all the values from this row on are valid. They are checked in one pass: each is valid if their
     * concatenation is valid and no value starts in the middle of a character.
     */
    public static boolean areValid(BytesColumn strings, int firstRow) {
        byte[] text = strings.bytes();
        int from = strings.start(firstRow);
        int to = strings.start(strings.size());
        if (isAscii(text, from, to)) {
            return true;
        }
        for (int row = firstRow; row < strings.size() && strings.start(row) < to; row++) {
            if ((text[strings.start(row)] & 0xC0) == 0x80) {
                return false;
            }
        }
        return isValidBeyondAscii(text, from, to);
    }

    /** Wraps an escaper so that, as in ClickHouse, each run of bytes that are not UTF-8 becomes one U+FFFD. */
    public static Escaper replacingInvalid(Escaper escaper) {
        return (text, from, to, into) -> {
            int valid = from;
            for (int at = isValid(text, from, to) ? to : from; at < to; ) {
                int length = sequenceLength(text, at, to);
                if (length == 0) {
                    if (at == from || valid < at) {
                        escaper.escape(text, valid, at, into);
                        encode(REPLACEMENT_CHARACTER, into);
                    }
                    valid = at + 1;
                }
                at += Math.max(1, length);
            }
            escaper.escape(text, valid, to, into);
        };
    }

    private static boolean isAscii(byte[] text, int from, int to) {
        if (to - from < Long.BYTES) {
            return (LittleEndian.read(text, from, to - from) & HIGH_BITS) == 0;
        }
        long seen = LittleEndian.readLong(text, to - Long.BYTES);
        // The long index keeps the JIT compiler from unrolling this loop, whose setup costs more than a short value
        // saves.
        for (long at = from; at + Long.BYTES < to; at += Long.BYTES) {
            seen |= LittleEndian.readLong(text, (int) at);
        }
        return (seen & HIGH_BITS) == 0;
    }

    private static boolean isValidBeyondAscii(byte[] text, int from, int to) {
        for (int at = from; at < to; ) {
            if ((LittleEndian.read(text, at, Math.min(Long.BYTES, to - at)) & HIGH_BITS) == 0) {
                at += Long.BYTES;
                continue;
            }
            int length = sequenceLength(text, at, to);
            if (length == 0) {
                return false;
            }
            at += length;
        }
        return true;
    }

    /** Returns the offset of the first byte that belongs to no valid character, or {@code to}. */
    public static int endOfValid(byte[] text, int from, int to) {
        int at = from;
        while (at < to) {
            int length = sequenceLength(text, at, to);
            if (length == 0) {
                break;
            }
            at += length;
        }
        return at;
    }

    /** Counts the bytes that do not continue a character, as ClickHouse does even for invalid text. */
    public static int countCharacters(byte[] text, int from, int to) {
        int count = 0;
        for (int at = from; at < to; at++) {
            count += (text[at] & 0xC0) == 0x80 ? 0 : 1;
        }
        return count;
    }

    /** The length in bytes of the character that starts here, or 0 if no valid character does. */
    public static int sequenceLength(byte[] text, int at, int to) {
        int first = text[at] & 0xFF;
        if (first < 0x80) {
            return 1;
        }
        int length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
        if (first < 0xC2 || first > 0xF4 || length > to - at) {
            return 0;
        }
        int codePoint = first & (0x7F >> length);
        for (int i = at + 1; i < at + length; i++) {
            if ((text[i] & 0xC0) != 0x80) {
                return 0;
            }
            codePoint = codePoint << 6 | (text[i] & 0x3F);
        }
        boolean surrogate = codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
        return surrogate || codePoint > Character.MAX_CODE_POINT || encodedLength(codePoint) != length ? 0 : length;
    }

    public static void encode(int codePoint, TextBuffer into) {
        int length = encodedLength(codePoint);
        into.append(length == 1 ? codePoint : (0xF00 >> length) | (codePoint >> (6 * (length - 1))));
        for (int shift = 6 * (length - 2); shift >= 0; shift -= 6) {
            into.append(0x80 | (codePoint >> shift & 0x3F));
        }
    }

    private static int encodedLength(int codePoint) {
        return codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    }
}
