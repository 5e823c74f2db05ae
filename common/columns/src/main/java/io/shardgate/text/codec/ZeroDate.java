package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shardgate.text.Ascii;
import java.util.Arrays;

/** How programs write a date or time that was never set: MySQL as 0000-00-00, and Go and .NET as 0001-01-01. */
final class ZeroDate {
    private static final byte[] OF_MYSQL = "0000-00-00".getBytes(US_ASCII);
    private static final byte[] OF_GO = "0001-01-01".getBytes(US_ASCII);
    private static final byte[] MIDNIGHT = "00:00".getBytes(US_ASCII);
    private static final String IN_ZERO_SECONDS_AND_OFFSET = "0:. +Z";

    private ZeroDate() {}

    /** Whether the text is one of those dates, alone or with midnight in UTC. */
    static boolean matches(byte[] text, int from, int to) {
        if (to - from < DateTextCodec.LENGTH
                || text[from] != '0'
                || !(startsWith(text, from, to, OF_MYSQL) || startsWith(text, from, to, OF_GO))) {
            return false;
        }
        int at = from + DateTextCodec.LENGTH;
        if (at < to && (text[at] == ' ' || text[at] == 'T') && startsWith(text, at + 1, to, MIDNIGHT)) {
            do {
                at++;
            } while (at < to && IN_ZERO_SECONDS_AND_OFFSET.indexOf(text[at]) >= 0);
            return at == to || Ascii.equalsIgnoreCase(text, at, to, "utc");
        }
        return at == to;
    }

    private static boolean startsWith(byte[] text, int from, int to, byte[] start) {
        return Arrays.equals(text, from, Math.min(to, from + start.length), start, 0, start.length);
    }
}
