package io.shardgate.function.scalar.string;

import io.shardgate.column.BytesColumn;

/**
 * Matches LIKE patterns: {@code %} matches any text, {@code _} matches one character, and a backslash escapes either.
 */
final class LikeMatcher {
    private LikeMatcher() {}

    static boolean matches(BytesColumn texts, int text, BytesColumn patterns, int pattern) {
        return matches(
                texts.bytes(),
                texts.start(text),
                texts.end(text),
                patterns.bytes(),
                patterns.start(pattern),
                patterns.end(pattern));
    }

    /** Backtracks only to the latest {@code %}, so the time is at most the product of the two lengths. */
    private static boolean matches(byte[] text, int from, int to, byte[] pattern, int patternFrom, int patternTo) {
        int at = from;
        int next = patternFrom;
        int afterPercent = -1;
        int retry = from;
        while (at < to) {
            int literal = next + (isEscape(pattern, next, patternTo) ? 1 : 0);
            if (next < patternTo && pattern[next] == '%') {
                afterPercent = ++next;
                retry = at;
            } else if (next < patternTo && pattern[next] == '_') {
                at = StringFunctions.nextCharacter(text, at, to);
                next++;
            } else if (next < patternTo && pattern[literal] == text[at]) {
                at++;
                next = literal + 1;
            } else if (afterPercent >= 0) {
                retry = StringFunctions.nextCharacter(text, retry, to);
                at = retry;
                next = afterPercent;
            } else {
                return false;
            }
        }
        while (next < patternTo && pattern[next] == '%') {
            next++;
        }
        return next == patternTo;
    }

    private static boolean isEscape(byte[] pattern, int at, int to) {
        return at + 1 < to && pattern[at] == '\\' && "%_\\".indexOf(pattern[at + 1]) >= 0;
    }
}
