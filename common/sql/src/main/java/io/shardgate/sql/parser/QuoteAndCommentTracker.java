package io.shardgate.sql.parser;

import io.shardgate.error.ErrorCode;

/** Tracks, character by character, whether SQL text is code, quoted text or a comment. Block comments may nest. */
final class QuoteAndCommentTracker {
    enum Region {
        CODE,
        QUOTED,
        COMMENT
    }

    private Region region = Region.CODE;
    private int quote;
    private int blockDepth;

    /** Whether the next character is the second of a pair, such as an escape, and so means nothing by itself. */
    private boolean paired;

    /** Replaces the comments in a text with spaces, so that line and column numbers stay the same. */
    static String withoutComments(String text) {
        QuoteAndCommentTracker tracker = new QuoteAndCommentTracker();
        char[] characters = text.toCharArray();
        for (int i = 0; i < characters.length; i++) {
            int following = i + 1 < characters.length ? characters[i + 1] : -1;
            if (tracker.step(characters[i], following) == Region.COMMENT && characters[i] != '\n') {
                characters[i] = ' ';
            }
        }
        tracker.finish();
        return new String(characters);
    }

    /** Advances past one character and returns its region. {@code following} is the character after it, or -1. */
    Region step(int current, int following) {
        Region before = region;
        if (paired) {
            paired = false;
            if (before == Region.COMMENT && blockDepth == 0) {
                region = Region.CODE;
            }
        } else if (before == Region.CODE) {
            stepInCode(current, following);
            return region;
        } else if (before == Region.QUOTED) {
            paired = current == '\\';
            region = current == quote ? Region.CODE : before;
        } else {
            stepInComment(current, following);
        }
        return before;
    }

    /** Whether {@link #step} would place this character in a comment. */
    boolean isCommentAt(int current, int following) {
        return region == Region.COMMENT || (region == Region.CODE && startsComment(current, following));
    }

    boolean isQuoteOpen() {
        return region == Region.QUOTED;
    }

    /** Throws if the text ended inside a block comment, which would hide SQL that its author meant to run. */
    void finish() {
        if (blockDepth > 0) {
            throw ErrorCode.SYNTAX_ERROR.exception("Syntax error: a /* comment is not closed");
        }
    }

    private void stepInCode(int current, int following) {
        if (current == '\'' || current == '"' || current == '`') {
            region = Region.QUOTED;
            quote = current;
        } else if (current == '/' && following == '*') {
            region = Region.COMMENT;
            blockDepth = 1;
            paired = true;
        } else if (startsComment(current, following)) {
            region = Region.COMMENT;
        }
    }

    private static boolean startsComment(int current, int following) {
        return switch (current) {
            case '-' -> following == '-';
            case '/' -> following == '/' || following == '*';
            case '#' -> following == ' ' || following == '!';
            default -> false;
        };
    }

    private void stepInComment(int current, int following) {
        if (blockDepth == 0) {
            region = current == '\n' ? Region.CODE : region;
        } else if ((current == '*' && following == '/') || (current == '/' && following == '*')) {
            blockDepth += current == '/' ? 1 : -1;
            paired = true;
        }
    }
}
