package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shardgate.text.Ascii;
import java.util.Arrays;

/**
 * Recognises the placeholders that programs write for a date or time that was never set: 0000-00-00 from MySQL, and
 * 0001-01-01 from Go and .NET. They are stored as zero.
 */
final class ZeroDate {
    private static final byte[] MYSQL_ZERO = "0000-00-00".getBytes(US_ASCII);
    private static final byte[] GO_ZERO = "0001-01-01".getBytes(US_ASCII);
    private static final byte[] MIDNIGHT = "00:00".getBytes(US_ASCII);
    private static final String ZERO_TIME_CHARACTERS = "0:. +Z";

    private ZeroDate() {}

    /** Whether the text is one of those dates, alone or with midnight in UTC. */
    static boolean matches(byte[] text, int from, int to) {
        if (to - from < DateTextCodec.LENGTH
                || text[from] != '0'
                || !(startsWith(text, from, to, MYSQL_ZERO) || startsWith(text, from, to, GO_ZERO))) {
            return false;
        }
        int at = from + DateTextCodec.LENGTH;
        if (at < to && (text[at] == ' ' || text[at] == 'T') && startsWith(text, at + 1, to, MIDNIGHT)) {
            do {
                at++;
            } while (at < to && ZERO_TIME_CHARACTERS.indexOf(text[at]) >= 0);
            return at == to || Ascii.equalsIgnoreCase(text, at, to, "utc");
        }
        return at == to;
    }

    private static boolean startsWith(byte[] text, int from, int to, byte[] start) {
        return Arrays.equals(text, from, Math.min(to, from + start.length), start, 0, start.length);
    }
}
