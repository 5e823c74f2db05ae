package io.shardgate.text;

import java.util.Arrays;

/** Searches ranges of byte arrays, without allocating. A search that fails gives -1. */
public final class ByteSearch {
    private ByteSearch() {}

    public static int indexOf(byte[] text, int from, int to, char wanted) {
        for (int at = from; at < to; at++) {
            if (text[at] == wanted) {
                return at;
            }
        }
        return -1;
    }

    public static int lastIndexOf(byte[] text, int from, int to, char wanted) {
        for (int at = to - 1; at >= from; at--) {
            if (text[at] == wanted) {
                return at;
            }
        }
        return -1;
    }

    public static int indexOf(byte[] text, int from, int to, byte[] wanted, int wantedFrom, int wantedTo) {
        int length = wantedTo - wantedFrom;
        for (int at = from; at <= to - length; at++) {
            if (length == 0
                    || (text[at] == wanted[wantedFrom]
                            && Arrays.equals(text, at, at + length, wanted, wantedFrom, wantedTo))) {
                return at;
            }
        }
        return -1;
    }
}
