package io.shardgate.format.values;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBuffer;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;

/** Finds where each value of a row in Values ends, and whether it could be a literal. */
final class ValuesScanner {

    private final InputBuffer input;
    private final int maxDepth;

    // The last value, without the white space and comments around it.
    int from;
    int to;
    /** It has no operator, call or comment. */
    boolean isLiteral;

    ValuesScanner(InputBuffer input, int maxDepth) {
        this.input = input;
        this.maxDepth = maxDepth;
    }

    /** The position after the row's opening parenthesis. */
    int openRow() {
        if (input.bytes[input.position] != '(') {
            throw unexpected("'('", input.position);
        }
        return input.position + 1;
    }

    boolean isEmpty() {
        return from == to;
    }

    /** The position of the comma or closing parenthesis after the value that starts here. */
    int endOfValue(int start) {
        byte[] text = input.bytes;
        from = start;
        to = start;
        isLiteral = true;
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
            from = isEmpty() ? at : from;
            at = b == '\'' || b == '"' || b == '`' ? endOfQuoted(at) : at + 1;
            to = at;
        }
        throw IncompleteRowException.ROW;
    }

    /** The position after the comment that starts here, or the same position if none does. */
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

    /** A doubled quote reads as two strings side by side, which end in the same place. */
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
            case '-', '+' -> ",[{:eE".indexOf(previous) >= 0;
            case ':' -> previous != ':';
            case '[' -> ",[:".indexOf(previous) >= 0;
            case '\'', ',', '.', ']', '{', '}' -> true;
            default -> Character.isLetterOrDigit(b);
        };
    }

    /** The byte here, or -1 past the end of the data. */
    private int peek(int at) {
        if (at >= input.limit && !input.ended()) {
            throw IncompleteRowException.ROW;
        }
        return at < input.limit ? input.bytes[at] : -1;
    }
}
