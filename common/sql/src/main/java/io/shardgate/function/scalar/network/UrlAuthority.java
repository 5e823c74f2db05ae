package io.shardgate.function.scalar.network;

import static io.shardgate.function.scalar.network.UrlPart.NONE;
import static io.shardgate.function.scalar.network.UrlPart.end;
import static io.shardgate.function.scalar.network.UrlPart.span;
import static io.shardgate.function.scalar.network.UrlPart.start;
import static io.shardgate.function.scalar.network.UrlPart.startsWith;
import static io.shardgate.function.scalar.network.UrlPart.until;

import io.shardgate.text.Ascii;
import io.shardgate.text.ByteSearch;

/** Finds the {@link UrlPart}s that come before a URL's path. */
final class UrlAuthority {
    private static final String WWW = "www.";
    private static final String ENDS_HOST = ":/?#";

    /** A URL has no host if one of these comes before the host's end. */
    private static final String FORBIDDEN = " \t<>%{}|\\^~[];=&";

    /** The scheme and its {@code ://} must lie within this many bytes. */
    private static final int SCHEME_WINDOW = 16;

    private UrlAuthority() {}

    static long protocol(byte[] url, int from, int to) {
        int end = endOfScheme(url, from, to);
        boolean startsWithLetter = from < to && url[from] > 0 && Character.isLetter(url[from]);
        return startsWithLetter && to - end >= 4 && url[end] == ':' ? span(from, end) : NONE;
    }

    /** A host needs a dot with something after it, so {@code localhost} is none. */
    static long host(byte[] url, int from, int to) {
        int authority = afterScheme(url, from, to);
        int end = until(url, authority, to, ENDS_HOST);
        int dot = ByteSearch.lastIndexOf(url, authority, end, '.');
        int start = Math.max(authority, ByteSearch.lastIndexOf(url, authority, end, '@') + 1);
        return dot < 0 || dot == end - 1 || until(url, authority, end, FORBIDDEN) < end ? NONE : span(start, end);
    }

    static long hostWithoutWww(byte[] url, int from, int to) {
        long host = host(url, from, to);
        return end(host) - start(host) > WWW.length() && startsWith(url, start(host), to, WWW)
                ? span(start(host) + WWW.length(), end(host))
                : host;
    }

    /** An IPv4 address has no top-level domain. */
    static long topLevelDomain(byte[] url, int from, int to) {
        long host = host(url, from, to);
        int dot = ByteSearch.lastIndexOf(url, start(host), end(host), '.');
        return dot < 0 || (url[dot + 1] & 0xFF) <= '9' ? NONE : span(dot + 1, end(host));
    }

    /** Returns -1 if the URL names no valid port. */
    static int port(byte[] url, int from, int to) {
        long host = host(url, from, to);
        if (start(host) == end(host) || !startsWith(url, end(host), to, ":")) {
            return -1;
        }
        int end = until(url, end(host), to, "/");
        int port = 0;
        for (int at = end(host) + 1; at < end; at++) {
            port = 10 * port + url[at] - '0';
            if (!Ascii.isDigit(url[at]) || port > Character.MAX_VALUE) {
                return -1;
            }
        }
        return port;
    }

    /** Finds the {@code www.} that starts the host of a URL with {@code //}. */
    static long www(byte[] url, int from, int to) {
        int slash = until(url, from, to, "/");
        long protocol = protocol(url, from, to);
        if (!startsWith(url, slash, to, "//")
                || (slash > from && slash != from + end(protocol) - start(protocol) + 1)) {
            return NONE;
        }
        int end = until(url, slash + 2, to, ENDS_HOST);
        int host = Math.max(slash + 2, ByteSearch.lastIndexOf(url, slash + 2, end, '@') + 1);
        return startsWith(url, host, to - 1, WWW) ? span(host, host + WWW.length()) : NONE;
    }

    private static int afterScheme(byte[] url, int from, int to) {
        if (startsWith(url, from, to, "//")) {
            return from + 2;
        }
        int window = Math.min(to, from + SCHEME_WINDOW);
        int end = endOfScheme(url, from + 1, window);
        return startsWith(url, end, window, "://") ? end + 3 : from;
    }

    private static int endOfScheme(byte[] url, int from, int to) {
        int at = from;
        while (at < to && url[at] > 0 && (Character.isLetterOrDigit(url[at]) || "+-.".indexOf(url[at]) >= 0)) {
            at++;
        }
        return at;
    }
}
