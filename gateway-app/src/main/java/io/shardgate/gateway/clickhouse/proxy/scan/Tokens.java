package io.shardgate.gateway.clickhouse.proxy.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.SqlEscapes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The tokens of one statement, read only as far as they are asked for, since an insert's data is not SQL. Quotes and
 * comments follow ClickHouse's lexer, including the forms that our grammar lacks. If the two disagreed on where one
 * ends, a statement could hide in it.
 */
final class Tokens {

    private static final List<Token> SYMBOLS = IntStream.range(0, 128)
            .mapToObj(symbol -> new Token(Token.Type.SYMBOL, Character.toString(symbol)))
            .toList();

    /** The last bytes in UTF-8 of the typographic quotes that open a string and a name. The closing ones come next. */
    private static final int OPENING_SINGLE_QUOTE = 0x98;

    private static final int OPENING_DOUBLE_QUOTE = 0x9C;

    private final IntUnaryOperator bytes;
    private final List<Token> read = new ArrayList<>();
    private int position;
    private boolean hasEnded;

    /** @param bytes returns the byte at an offset, or -1 past the end */
    Tokens(IntUnaryOperator bytes) {
        this.bytes = bytes;
    }

    /** Returns {@link Token#END} before the first token and after the last. */
    Token get(int index) {
        while (index >= read.size() && !hasEnded) {
            Token next = next();
            hasEnded = next.isEnd();
            read.add(next);
        }
        return index >= 0 && index < read.size() ? read.get(index) : Token.END;
    }

    /** Whether these keywords or symbols follow one another from the index on. */
    boolean has(int index, String... sequence) {
        for (int i = 0; i < sequence.length; i++) {
            if (!get(index + i).is(sequence[i])) {
                return false;
            }
        }
        return true;
    }

    IntStream indexes() {
        return IntStream.iterate(0, index -> !get(index).isEnd(), index -> index + 1);
    }

    /** The statement's length in bytes, without its semicolon. */
    int length() {
        get(Integer.MAX_VALUE);
        return position;
    }

    private Token next() {
        while (true) {
            int first = at(0);
            if (first < 0 || first == ';') {
                return Token.END;
            } else if (first == '\'' || first == '"' || first == '`') {
                return quoted(first);
            } else if (isTypographicQuote(OPENING_SINGLE_QUOTE) || isTypographicQuote(OPENING_DOUBLE_QUOTE)) {
                return typographicallyQuoted(at(2));
            } else if (first <= ' ' || first >= 0x80) {
                // Outside quotes, ClickHouse reads what is not ASCII as white space or a minus, or refuses it.
                position++;
            } else if (first == '$' && skipHeredoc()) {
                return Token.LITERAL;
            } else if (isWordByte(first) || first == '$') {
                return word();
            } else if (!skipComment(first, at(1))) {
                position++;
                return SYMBOLS.get(first);
            }
        }
    }

    private Token word() {
        int start = position;
        boolean isNumber = Character.isDigit(at(0));
        while (isWordByte(at(0)) || (at(0) == '$' && !isNumber)) {
            position++;
        }
        return new Token(Token.Type.WORD, text(start, position));
    }

    private Token quoted(int quote) {
        int start = position++;
        while (at(0) >= 0 && (at(0) != quote || at(1) == quote)) {
            position += (at(0) == '\\' || at(0) == quote) && at(1) >= 0 ? 2 : 1;
        }
        if (at(0) < 0) {
            return Token.LITERAL;
        }
        position++;
        return quote == '\''
                ? Token.LITERAL
                : new Token(Token.Type.QUOTED_NAME, SqlEscapes.unquote(text(start, position)));
    }

    private Token typographicallyQuoted(int opening) {
        position += 3;
        int start = position;
        while (!isTypographicQuote(opening + 1)) {
            if (at(0) < 0) {
                return Token.LITERAL;
            }
            position++;
        }
        position += 3;
        return opening == OPENING_SINGLE_QUOTE
                ? Token.LITERAL
                : new Token(Token.Type.QUOTED_NAME, text(start, position - 3));
    }

    private boolean isTypographicQuote(int lastByte) {
        return at(0) == 0xE2 && at(1) == 0x80 && at(2) == lastByte;
    }

    /** Skips a string of the form {@code $tag$text$tag$}, if one starts here. */
    private boolean skipHeredoc() {
        int tagLength = 1;
        while (isWordByte(at(tagLength))) {
            tagLength++;
        }
        if (at(tagLength++) != '$') {
            return false;
        }
        for (int end = tagLength; at(end) >= 0; end++) {
            int same = 0;
            while (same < tagLength && at(end + same) == at(same)) {
                same++;
            }
            if (same == tagLength) {
                position += end + tagLength;
                return true;
            }
        }
        throw ErrorCode.SYNTAX_ERROR.exception(
                "Syntax error: a string that opens with $tag$ is not closed. If that is a name, put it in quotes");
    }

    private boolean skipComment(int first, int second) {
        if (first == '/' && second == '*') {
            position += 2;
            for (int depth = 1; depth > 0 && at(0) >= 0; ) {
                int change = at(0) == '/' && at(1) == '*' ? 1 : at(0) == '*' && at(1) == '/' ? -1 : 0;
                depth += change;
                position += change == 0 ? 1 : 2;
            }
            return true;
        }
        boolean isLine =
                first == '#' ? second == ' ' || second == '!' : (first == '-' || first == '/') && second == first;
        while (isLine && at(0) >= 0 && at(0) != '\n') {
            position++;
        }
        return isLine;
    }

    private String text(int from, int to) {
        byte[] text = new byte[to - from];
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) bytes.applyAsInt(from + i);
        }
        return new String(text, UTF_8);
    }

    private int at(int ahead) {
        return bytes.applyAsInt(position + ahead);
    }

    private static boolean isWordByte(int b) {
        return b == '_' || (b > 0 && b < 0x80 && Character.isLetterOrDigit(b));
    }
}
