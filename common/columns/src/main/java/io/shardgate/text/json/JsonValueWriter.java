package io.shardgate.text.json;

import io.shardgate.error.ShardgateException;
import io.shardgate.text.Ascii;
import io.shardgate.text.Escaper;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.ArrayType;
import org.jspecify.annotations.Nullable;

/** Checks and writes JSON values without reordering anything: strings, numbers, and the values of typed paths. */
final class JsonValueWriter {
    static final Escaper ESCAPER = JsonEscapes.escaper(/* escapesSlashes= */ true);

    private final JsonTokens tokens;
    private final TextBuffer out;
    private final TextBuffer unescaped = new TextBuffer();
    private final TypedPath.Scratch scratch = new TypedPath.Scratch();

    JsonValueWriter(JsonTokens tokens, TextBuffer out) {
        this.tokens = tokens;
        this.out = out;
    }

    static void quote(TextBuffer text, TextBuffer into) {
        ESCAPER.escape(text.bytes(), 0, text.end(), into.append('"'));
        into.append('"');
    }

    /** Like the other methods, this writes the value that starts at the offset, and returns where it ends. */
    int writeString(int open) {
        unescaped.clear();
        int end = tokens.readString(open, unescaped);
        quote(unescaped, out);
        return end;
    }

    /** A number loses the zeros that end its fraction. It keeps every other digit, where ClickHouse rounds to a float. */
    int writeWord(int start) {
        byte[] text = tokens.text;
        int end = tokens.endOfWord(start);
        int point = Ascii.skipDigits(text, Ascii.skipSign(text, start, end), end);
        int kept = end;
        if (point < end && text[point] == '.' && Ascii.skipDigits(text, point + 1, end) == end) {
            while (text[kept - 1] == '0') {
                kept--;
            }
        }
        out.append(text, start, text[kept - 1] == '.' ? point : kept);
        return end;
    }

    int writeTyped(int start, int depth, TypedPath typed) {
        int first = tokens.peek(start);
        boolean isScalar = first != '{' && first != '[';
        if (first == 'n') {
            out.append(typed.defaultText);
            return tokens.endOfWord(start);
        } else if (typed.isString()) {
            return first == '"' ? writeString(start) : writeAsString(start, depth);
        } else if (typed.element == null && isScalar) {
            return convert(start, typed);
        } else if (typed.element != null && first == (typed.type instanceof ArrayType ? '[' : '{')) {
            return writeItems(start, depth, typed.element);
        }
        throw tokens.unexpected(typed.type + " for the path " + typed.path, start);
    }

    private int convert(int start, TypedPath typed) {
        boolean isQuoted = tokens.peek(start) == '"';
        unescaped.clear();
        int end = isQuoted ? tokens.readString(start, unescaped) : tokens.endOfWord(start);
        if (!isQuoted) {
            unescaped.append(tokens.text, start, end);
        }
        try {
            typed.convert(unescaped.bytes(), 0, unescaped.end(), isQuoted, scratch, out);
        } catch (ShardgateException misfit) {
            throw tokens.invalid("at the path " + typed.path + ": " + misfit.message());
        }
        return end;
    }

    /** Writes a value's compact text as a string. */
    private int writeAsString(int start, int depth) {
        int before = out.end();
        int end = writeItem(start, depth, null);
        unescaped.clear();
        unescaped.append(out.bytes(), before, out.end());
        out.truncate(before);
        quote(unescaped, out);
        return end;
    }

    private int writeItem(int start, int depth, @Nullable TypedPath typed) {
        if (typed != null) {
            return writeTyped(start, depth, typed);
        }
        return switch (tokens.peek(start)) {
            case '{', '[' -> writeItems(start, depth, null);
            case '"' -> writeString(start);
            default -> writeWord(start);
        };
    }

    /** Writes an array, or an object with its members in their own order. */
    private int writeItems(int open, int depth, @Nullable TypedPath typed) {
        tokens.checkDepth(depth);
        char close = tokens.peek(open) == '{' ? '}' : ']';
        out.append(tokens.peek(open));
        int at = tokens.skipSpaces(open + 1);
        for (boolean isFirst = true; tokens.peek(at) != close; isFirst = false) {
            if (!isFirst) {
                at = tokens.after(',', at);
                out.append(',');
            }
            if (close == '}') {
                at = tokens.after(':', writeString(at));
                out.append(':');
            }
            at = tokens.skipSpaces(writeItem(at, depth + 1, typed));
        }
        out.append(close);
        return at + 1;
    }
}
