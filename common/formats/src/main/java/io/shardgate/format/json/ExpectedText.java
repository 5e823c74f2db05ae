package io.shardgate.format.json;

import io.shardgate.binary.LittleEndian;

/** A few bytes that a scanner expects to meet again. They are held as three words, and compared without a loop. */
final class ExpectedText {
    static final int MAX_BYTES = 3 * Long.BYTES;

    private int length;
    private long first;
    private long second;
    private long third;
    private long firstMask;
    private long secondMask;
    private long thirdMask;

    /** The length of the text, or 0 if nothing is expected. */
    int length() {
        return length;
    }

    /** Expects these bytes from now on, or nothing if they are too many. */
    void set(byte[] bytes, int from, int to) {
        length = to - from <= MAX_BYTES && from + MAX_BYTES <= bytes.length ? to - from : 0;
        if (length > 0) {
            firstMask = maskOf(length);
            secondMask = maskOf(length - Long.BYTES);
            thirdMask = maskOf(length - 2 * Long.BYTES);
            first = LittleEndian.readLong(bytes, from);
            second = LittleEndian.readLong(bytes, from + Long.BYTES);
            third = LittleEndian.readLong(bytes, from + 2 * Long.BYTES);
        }
    }

    /** The array must have {@link #MAX_BYTES} from this offset on. */
    boolean isAt(byte[] bytes, int at) {
        long difference = ((LittleEndian.readLong(bytes, at) ^ first) & firstMask)
                | ((LittleEndian.readLong(bytes, at + Long.BYTES) ^ second) & secondMask)
                | ((LittleEndian.readLong(bytes, at + 2 * Long.BYTES) ^ third) & thirdMask);
        return length > 0 && difference == 0;
    }

    private static long maskOf(int bytes) {
        return bytes >= Long.BYTES ? -1 : (1L << (Byte.SIZE * Math.max(0, bytes))) - 1;
    }
}
