package io.shardgate.format.values;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBuffer;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;

/** Finds the end of each value of a row in Values, and tells whether the value may be a plain literal. */
final class ValuesScanner {

    private final InputBuffer input;
    private final int maxDepth;

    // The range of the last value that was scanned, without the white space and comments around it.
    int from;
    int to;
    /** Whether the last value has no operator, function call or comment. */
    boolean isLiteral;
    /** Whether the last value has parentheses. They belong to a literal only if they enclose a tuple. */
    boolean hasParentheses;

    ValuesScanner(InputBuffer input, int maxDepth) {
        this.input = input;
        this.maxDepth = maxDepth;
    }

    /** Checks the row's opening parenthesis, and returns the offset after it. */
    int openRow() {
        if (input.bytes[input.position] != '(') {
            throw unexpected("'('", input.position);
        }
        return input.position + 1;
    }

    boolean isEmpty() {
        return from == to;
    }

    /** Scans the value at {@code start}, and returns the offset of the comma or closing parenthesis after it. */
    int endOfValue(int start) {
        byte[] text = input.bytes;
        from = start;
        to = start;
        isLiteral = true;
        hasParentheses = false;
        int depth = 0;
        for (int at = start; at < input.limit; ) {
            byte b = text[at];
            if (depth == 0 && (b == ',' || b == ')')) {
                return at;
            }
            int next = Ascii.isSpace(b) ? at + 1 : endOfComment(at);
            if (next > at) {
                isLiteral &= depth == 0 || Ascii.isSpace(b);
                at = next;
                continue;
            }
            depth += b == '(' || b == '[' || b == '{' ? 1 : b == ')' || b == ']' || b == '}' ? -1 : 0;
            if (depth > maxDepth) {
                throw ErrorCode.TOO_DEEP_RECURSION.exception(
                        "A value is nested more than " + maxDepth + " levels deep (shardgate.limits.nesting)");
            } else if (depth < 0) {
                throw unexpected("',' or ')'", at);
            }
            isLiteral &= fitsLiteral(b, isEmpty() ? (byte) ',' : text[to - 1]);
            hasParentheses |= b == '(';
            from = isEmpty() ? at : from;
            at = b == '\'' || b == '"' || b == '`' ? endOfQuoted(at) : at + 1;
            to = at;
        }
        throw IncompleteRowException.ROW;
    }

    /** Returns the offset after the comment at {@code start}, or {@code start} if no comment is there. */
    int endOfComment(int start) {
        byte first = input.bytes[start];
        if (first != '-' && first != '#' && first != '/') {
            return start;
        }
        int second = peek(start + 1);
        int at = start + 2;
        if (first == '/' && second == '*') {
            while (peek(at) != '*' || peek(at + 1) != '/') {
                if (at++ >= input.limit) {
                    throw IncompleteRowException.ROW;
                }
            }
            return at + 2;
        } else if ((first == '-' && second == '-') || (first == '#' && (second == ' ' || second == '!'))) {
            while (peek(at) != '\n' && at < input.limit) {
                at++;
            }
            return at;
        }
        return start;
    }

    ShardgateException unexpected(String expected, int at) {
        String found = ParseErrors.lineExcerpt(input.bytes, at, input.limit);
        return ErrorCode.SYNTAX_ERROR
                .exception("Expected " + expected + " at '" + found + "'")
                .withDetail("value", found);
    }

    /**
     * Returns the offset after the closing quote. A doubled quote scans as two adjacent strings, which gives the same
     * end.
     */
    private int endOfQuoted(int open) {
        byte[] text = input.bytes;
        for (int at = open + 1; at < input.limit; at += text[at] == '\\' ? 2 : 1) {
            if (text[at] == text[open]) {
                return at + 1;
            }
        }
        throw IncompleteRowException.ROW;
    }

    private static boolean fitsLiteral(byte b, byte previous) {
        return switch (b) {
            case '-', '+' -> ",([{:eE".indexOf(previous) >= 0;
            case ':' -> previous != ':';
            case '[', '(' -> ",([:".indexOf(previous) >= 0;
            case '\'', ',', '.', ']', ')', '{', '}' -> true;
            default -> Character.isLetterOrDigit(b);
        };
    }

    /** Returns the byte at this offset, or -1 past the end of the data. */
    private int peek(int at) {
        if (at >= input.limit && !input.ended()) {
            throw IncompleteRowException.ROW;
        }
        return at < input.limit ? input.bytes[at] : -1;
    }
}
