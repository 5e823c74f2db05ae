package io.shardgate.text.json;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.JsonType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/** Finds where the tokens of a JSON text end, as RFC 8259 defines them. The text must be complete. */
final class JsonTokens {
    // Where each object and array starts, in ascending order, and where it ends.
    private final IntArrayList starts = new IntArrayList();
    private final IntArrayList ends = new IntArrayList();
    private final IntArrayList unclosed = new IntArrayList();

    byte[] text = {};
    private int from;
    private int to;
    private int maxDepth;
    private boolean keepsBadEscapes;

    void reset(byte[] text, int from, int to, int maxDepth, boolean keepsBadEscapes) {
        this.maxDepth = maxDepth;
        this.keepsBadEscapes = keepsBadEscapes;
        this.text = text;
        this.from = from;
        this.to = to;
    }

    /** Returns the byte at this offset, or -1 past the end. */
    int peek(int at) {
        return at < to ? text[at] & 0xFF : -1;
    }

    int skipSpaces(int at) {
        return Ascii.skipSpaces(text, at, to);
    }

    /** Checks that this symbol comes next, and returns the offset of the token after it. */
    int after(char symbol, int start) {
        int at = skipSpaces(start);
        if (peek(at) != symbol) {
            throw unexpected("'" + symbol + "'", at);
        }
        return skipSpaces(at + 1);
    }

    /** Appends a string's unescaped contents, and returns the offset after its closing quote. */
    int readString(int open, TextBuffer into) {
        int end = endOfString(open);
        JsonEscapes.unescape(text, open + 1, end - 1, keepsBadEscapes, into);
        return end;
    }

    private int endOfString(int open) {
        if (peek(open) != '"') {
            throw unexpected("a string in double quotes", open);
        }
        for (int at = open + 1; at < to; at += text[at] == '\\' ? 2 : 1) {
            if (text[at] == '"') {
                return at + 1;
            } else if (text[at] >= 0 && text[at] < ' ') {
                throw invalid("a string holds a control character. Write it as an escape, such as \\n");
            }
        }
        throw invalid("a string has no closing quote");
    }

    /** Notes where the outermost object and everything in it ends, so that {@link #endOfValue} need not search. */
    void matchBrackets(int open) {
        starts.clear();
        ends.clear();
        unclosed.clear();
        for (int at = open; at < to; ) {
            byte b = text[at];
            at = b == '"' ? endOfString(at) : at + 1;
            if (b == '{' || b == '[') {
                unclosed.push(starts.size());
                starts.add(at - 1);
                ends.add(0);
                checkDepth(unclosed.size());
            } else if (b == '}' || b == ']') {
                ends.set(unclosed.popInt(), at);
                if (unclosed.isEmpty()) {
                    return;
                }
            }
        }
        throw invalid("an object or an array is not closed");
    }

    /** Returns the end of a value, without checking what an object or an array holds. */
    int endOfValue(int start) {
        return switch (peek(start)) {
            case '{', '[' -> ends.getInt(Arrays.binarySearch(starts.elements(), 0, starts.size(), start));
            case '"' -> endOfString(start);
            default -> endOfWord(start);
        };
    }

    /** Returns the end of a number, {@code true}, {@code false} or {@code null}. */
    int endOfWord(int start) {
        int end = JsonWords.end(text, start, to);
        if (end == JsonWords.INVALID) {
            throw unexpected("a value", start);
        }
        return end;
    }

    void checkDepth(int depth) {
        if (depth > maxDepth) {
            throw ErrorCode.TOO_DEEP_RECURSION.exception("JSON is nested more than " + maxDepth
                    + " levels deep (shardgate.limits.nesting). Each dot in a key is a level too");
        }
    }

    ShardgateException unexpected(String expected, int at) {
        return invalid("expected " + expected + (at < to ? " at '" + ParseErrors.lineExcerpt(text, at, to) + "'" : ""));
    }

    ShardgateException invalid(String reason) {
        return ParseErrors.invalidValue(ErrorCode.INCORRECT_DATA, new JsonType(""), text, from, to, reason);
    }
}
