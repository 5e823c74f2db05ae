package io.shardgate.text.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.type.JsonType;
import java.util.Arrays;

/** Finds where the tokens of a JSON text end, as RFC 8259 defines them. The text must be complete. */
final class JsonTokens {
    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);

    byte[] text = {};
    private int from;
    private int to;

    void reset(byte[] text, int from, int to) {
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

    /** Returns the offset after the closing quote. */
    int endOfString(int open) {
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

    /** Returns the end of a value. What an object or an array holds is not checked yet: only its brackets are counted. */
    int endOfValue(int start, int maxDepth) {
        if (peek(start) != '{' && peek(start) != '[') {
            return peek(start) == '"' ? endOfString(start) : endOfWord(start);
        }
        int depth = 0;
        for (int at = start; at < to; ) {
            byte b = text[at];
            at = b == '"' ? endOfString(at) : at + 1;
            if (b == '{' || b == '[') {
                checkDepth(++depth, maxDepth);
            } else if ((b == '}' || b == ']') && --depth == 0) {
                return at;
            }
        }
        throw invalid("an object or an array is not closed");
    }

    /** Returns the end of a number, {@code true}, {@code false} or {@code null}. */
    int endOfWord(int start) {
        return switch (peek(start)) {
            case 'n' -> endOfKeyword(NULL, start);
            case 't' -> endOfKeyword(TRUE, start);
            case 'f' -> endOfKeyword(FALSE, start);
            default -> endOfNumber(start);
        };
    }

    static void checkDepth(int depth, int maxDepth) {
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

    private int endOfKeyword(byte[] keyword, int start) {
        int end = Math.min(to, start + keyword.length);
        if (!Arrays.equals(text, start, end, keyword, 0, keyword.length)) {
            throw unexpected("a value", start);
        }
        return end;
    }

    private int endOfNumber(int start) {
        int digits = peek(start) == '-' ? start + 1 : start;
        int at = peek(digits) == '0' ? digits + 1 : endOfDigits(digits, start);
        if (peek(at) == '.') {
            at = endOfDigits(at + 1, start);
        }
        return (peek(at) | 0x20) == 'e' ? endOfDigits(Ascii.skipSign(text, at + 1, to), start) : at;
    }

    private int endOfDigits(int first, int number) {
        int end = Ascii.skipDigits(text, first, to);
        if (end == first) {
            throw unexpected("a value", number);
        }
        return end;
    }
}
