package io.shardgate.function.scalar.network;

/**
 * The parts of a URL, as ClickHouse finds them. It does not check a URL against any standard, so each part has its own
 * lenient rule. A part is given as a <i>span</i>: its two offsets, packed into a long so that nothing is allocated.
 */
@FunctionalInterface
interface UrlPart {
    /** The span of a part that the URL lacks. */
    long NONE = 0;

    long find(byte[] url, int from, int to);

    static long span(int start, int end) {
        return (long) start << Integer.SIZE | end;
    }

    static int start(long span) {
        return (int) (span >>> Integer.SIZE);
    }

    static int end(long span) {
        return (int) span;
    }

    /** Returns the offset of the first of these ASCII characters, or {@code to}. */
    static int until(byte[] url, int from, int to, String characters) {
        int at = from;
        while (at < to && characters.indexOf(url[at]) < 0) {
            at++;
        }
        return at;
    }

    static boolean startsWith(byte[] url, int at, int to, String prefix) {
        for (int i = 0; i < prefix.length(); i++) {
            if (at + i >= to || url[at + i] != prefix.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
