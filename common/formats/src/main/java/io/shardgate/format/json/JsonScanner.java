package io.shardgate.format.json;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBuffer;
import io.shardgate.format.ReaderInput;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.NameIndex;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.json.JsonEscapes;

/**
 * A JSON tokenizer that works in place on the input's buffer. Any method throws {@link IncompleteRowException} if it
 * reaches the end of the buffer. A <i>word</i> is a token without quotes: a number, {@code true}, {@code false} or
 * {@code null}.
 */
final class JsonScanner {

    byte[] bytes = {};
    int at;
    private int limit;

    // The range of the last string that was scanned, without its quotes, or of the last word.
    int from;
    int to;
    private boolean escaped;
    private boolean ascii;

    private final TextBuffer unescaped = new TextBuffer();
    private final int maxDepth;
    private final boolean keepsBadEscapes;

    JsonScanner(ReaderInput source) {
        maxDepth = source.maxNesting();
        keepsBadEscapes = !source.settings().get(FormatSettings.JSON_THROW_ON_BAD_ESCAPE);
    }

    /** Starts scanning at the input's position. */
    void reset(InputBuffer input) {
        bytes = input.bytes;
        at = input.position;
        limit = input.limit;
    }

    /** Skips white space, and returns the next byte without consuming it. */
    byte peek() {
        for (; at < limit; at++) {
            byte b = bytes[at];
            if (!Ascii.isSpace(b)) {
                return b;
            }
        }
        throw IncompleteRowException.ROW;
    }

    boolean take(char symbol) {
        if (peek() != symbol) {
            return false;
        }
        at++;
        return true;
    }

    /** Consumes these bytes if they come next, and returns whether they did. */
    boolean take(byte[] expected) {
        int end = at + expected.length;
        if (end > limit || !comesNext(expected)) {
            return false;
        }
        at = end;
        return true;
    }

    /** Consumes the text if it comes next. It may also decline to, near the end of the buffer. */
    boolean take(ExpectedText expected) {
        if (limit - at < ExpectedText.MAX_BYTES || !expected.isAt(bytes, at)) {
            return false;
        }
        at += expected.length();
        return true;
    }

    boolean takeEmptyString() {
        if (peek() != '"') {
            return false;
        } else if (at + 1 == limit) {
            throw IncompleteRowException.ROW;
        }
        boolean isEmpty = bytes[at + 1] == '"';
        at += isEmpty ? 2 : 0;
        return isEmpty;
    }

    void expect(char symbol) {
        if (!take(symbol)) {
            throw unexpected("'" + symbol + "'");
        }
    }

    /** Consumes the comma or the closing bracket after an element. Returns true if it was a comma. */
    boolean hasNext(char close) {
        byte b = peek();
        if (b != ',' && b != close) {
            throw unexpected("',' or '" + close + "'");
        }
        at++;
        return b == ',';
    }

    /** Scans a string eight bytes at a time, and records whether it has escapes or bytes outside ASCII. */
    void scanString() {
        expect('"');
        byte[] text = bytes;
        long seen = 0;
        escaped = false;
        for (int i = at; i < limit; ) {
            long word = InputBuffer.readLong(text, i);
            long found = Ascii.firstMatch(word, '"') | Ascii.firstMatch(word, '\\');
            if (found == 0) {
                seen |= word;
                i += Long.BYTES;
                continue;
            }
            seen |= word & (found ^ (found - 1));
            i += Long.numberOfTrailingZeros(found) >>> 3;
            if (i < limit && text[i] == '"') {
                ascii = (seen & Ascii.HIGH_BITS) == 0;
                from = at;
                to = i;
                at = i + 1;
                return;
            }
            escaped = true;
            i += 2;
        }
        throw IncompleteRowException.ROW;
    }

    /** Returns whether the last string is ASCII without escapes, so that its bytes can be copied as they are. */
    boolean isPlainAscii() {
        return ascii && !escaped;
    }

    /** Returns whether the last string equals {@code text} and is written in ASCII without escapes. */
    boolean isPlainly(String text) {
        boolean isSame = isPlainAscii() && to - from == text.length();
        for (int i = 0; isSame && i < text.length(); i++) {
            isSame = bytes[from + i] == text.charAt(i);
        }
        return isSame;
    }

    /** Returns the position of the last string among these names, or -1. */
    int indexIn(NameIndex names) {
        if (escaped) {
            unescape();
            return names.indexOf(unescaped.bytes(), 0, unescaped.end());
        }
        return names.indexOf(bytes, from, to);
    }

    void parseString(ValueParser parser, Column into) {
        if (escaped) {
            unescape();
            parser.parse(unescaped.bytes(), 0, unescaped.end(), into);
        } else {
            parser.parse(bytes, from, to, into);
        }
    }

    /** Returns the last string, unescaped. This allocates, so it is only for names. */
    String string() {
        unescape();
        return unescaped.toString();
    }

    /** Scans a word without validating it. */
    void scanWord() {
        byte[] text = bytes;
        int i = at;
        for (int digits = Long.BYTES; digits == Long.BYTES && i < limit; i = Math.min(limit, i + digits)) {
            digits = Ascii.leadingDigits(InputBuffer.readLong(text, i));
        }
        while (i < limit && isInWord(text[i])) {
            i++;
        }
        if (i == limit) {
            throw IncompleteRowException.ROW;
        } else if (i == at) {
            throw unexpected("a value");
        }
        from = at;
        to = i;
        at = i;
    }

    boolean wordIs(String word) {
        return Ascii.equalsIgnoreCase(bytes, from, to, word);
    }

    /** Refuses the last word unless it is valid JSON, or the NaN or Infinity that Python's encoder writes. */
    void checkWord() {
        if (!(Ascii.isNumber(bytes, from, to)
                || wordIs("true")
                || wordIs("false")
                || wordIs("null")
                || wordIs("nan")
                || Ascii.equalsIgnoreCase(bytes, bytes[from] == '-' ? from + 1 : from, to, "infinity"))) {
            at = from;
            throw unexpected("a value");
        }
    }

    void skipValue() {
        skipValue(0);
    }

    ShardgateException unexpected(String expected) {
        return unexpected(ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED, expected);
    }

    ShardgateException unexpected(ErrorCode code, String expected) {
        String found = ParseErrors.lineExcerpt(bytes, at, limit);
        return code.exception("Expected " + expected + " at '" + found + "'").withDetail("value", found);
    }

    private void skipValue(int depth) {
        byte first = peek();
        if (first == '"') {
            scanString();
        } else if (first != '{' && first != '[') {
            scanWord();
            checkWord();
        } else if (depth == maxDepth) {
            throw ErrorCode.TOO_DEEP_RECURSION.exception(
                    "JSON is nested more than " + maxDepth + " levels deep (shardgate.limits.nesting)");
        } else {
            at++;
            char close = first == '{' ? '}' : ']';
            for (boolean more = !take(close); more; more = hasNext(close)) {
                if (first == '{') {
                    scanString();
                    expect(':');
                }
                skipValue(depth + 1);
            }
        }
    }

    /**
     * Compares eight bytes at a time, which for a short key is cheaper than a call of {@code Arrays.equals}. The last
     * eight may overlap the previous ones.
     */
    private boolean comesNext(byte[] expected) {
        int last = expected.length - Long.BYTES;
        if (last < 0) {
            int same = 0;
            while (same < expected.length && bytes[at + same] == expected[same]) {
                same++;
            }
            return same == expected.length;
        }
        long difference = InputBuffer.readLong(bytes, at + last) ^ InputBuffer.readLong(expected, last);
        for (long i = 0; i < last; i += Long.BYTES) {
            difference |= InputBuffer.readLong(bytes, at + (int) i) ^ InputBuffer.readLong(expected, (int) i);
        }
        return difference == 0;
    }

    private void unescape() {
        unescaped.clear();
        JsonEscapes.unescape(bytes, from, to, keepsBadEscapes, unescaped);
    }

    private static boolean isInWord(byte b) {
        return Ascii.isDigit(b) || ((b | 0x20) >= 'a' && (b | 0x20) <= 'z') || b == '-' || b == '.' || b == '+';
    }
}
