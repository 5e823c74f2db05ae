package io.shardgate.text.codec;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.Ascii;
import io.shardgate.text.BackslashEscapes;
import io.shardgate.text.ListSizeLimit;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.JsonType;
import io.shardgate.type.MapType;
import io.shardgate.type.TupleType;
import java.util.List;

/**
 * Parses one value that is written as an SQL literal. CSV and TabSeparated write arrays, maps and tuples in the same way. The
 * parser recurses only as deep as the type, however deeply the input is nested.
 */
final class LiteralValueParser implements ValueParser {
    private final DataType type;
    private final Reader reader;

    /** Appends the literal that starts at {@code at}, and returns where it ends, or -1 if it is malformed. */
    private interface Reader {
        int read(byte[] text, int at, int to, Column into);
    }

    LiteralValueParser(DataType type, Settings settings, int maxNesting) {
        this.type = type;
        reader = reader(type, settings, maxNesting);
    }

    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        int size = into.size();
        try {
            int end = reader.read(text, Ascii.skipSpaces(text, from, to), to, into);
            if (end < 0 || Ascii.skipSpaces(text, end, to) < to) {
                throw malformed(text, from, to);
            }
        } catch (ShardgateException refused) {
            into.truncate(size);
            throw refused;
        }
    }

    private ShardgateException malformed(byte[] text, int from, int to) {
        if (type instanceof ArrayType) {
            return ParseErrors.invalidValue(
                    ErrorCode.CANNOT_READ_ARRAY_FROM_TEXT,
                    type,
                    text,
                    from,
                    to,
                    "expected an array such as [1,2] or ['a','b']");
        }
        String expected = "one value, in single quotes unless it is a number";
        if (type instanceof MapType) {
            expected = "a map such as {'a':1}";
        } else if (type instanceof TupleType tuple) {
            expected = "a tuple such as (1,'a'), of size " + tuple.elements().size();
        }
        return ParseErrors.invalidValue(
                ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED, type, text, from, to, "expected " + expected);
    }

    private static Reader reader(DataType type, Settings settings, int maxNesting) {
        if (type instanceof ArrayType array) {
            Reader element = reader(array.element(), settings, maxNesting);
            return list('[', (text, at, to, into) -> element.read(text, at, to, ((ListColumn) into).child(0)), ']');
        } else if (type instanceof MapType map) {
            return list(
                    '{',
                    entry(reader(map.key(), settings, maxNesting), reader(map.value(), settings, maxNesting)),
                    '}');
        } else if (type instanceof TupleType tuple) {
            return tuple(tuple.elements().stream()
                    .map(element -> reader(element, settings, maxNesting))
                    .toList());
        }
        return new Scalar(
                type,
                TextCodecs.parser(type, settings, maxNesting),
                TextCodecs.numberParser(type, settings),
                type.isNullable() || settings.get(FormatSettings.NULL_AS_DEFAULT));
    }

    private static Reader tuple(List<Reader> elements) {
        return (text, from, to, into) -> {
            int at = from;
            for (int i = 0; i < elements.size() && at >= 0; i++) {
                at = after(i == 0 ? '(' : ',', text, at, to);
                at = at < 0 ? -1 : elements.get(i).read(text, at, to, ((TupleColumn) into).child(i));
            }
            // A comma may follow the last element, as in (1,).
            return at < 0 ? -1 : after(')', text, Math.max(at, after(',', text, at, to)), to);
        };
    }

    private static Reader entry(Reader key, Reader value) {
        return (text, at, to, into) -> {
            int end = key.read(text, at, to, ((ListColumn) into).child(0));
            int next = end < 0 ? -1 : after(':', text, end, to);
            return next < 0 ? -1 : value.read(text, next, to, ((ListColumn) into).child(1));
        };
    }

    private static Reader list(char open, Reader item, char close) {
        return (text, from, to, into) -> {
            long sizeBefore = into.byteSize();
            int at = after(open, text, from, to);
            while (at >= 0 && after(close, text, at, to) < 0) {
                at = item.read(text, at, to, into);
                ListSizeLimit.check(into, sizeBefore);
                if (at >= 0 && after(close, text, at, to) < 0) {
                    at = after(',', text, at, to);
                }
            }
            if (at < 0) {
                return -1;
            }
            ((ListColumn) into).endRow();
            return after(close, text, at, to);
        };
    }

    /** The position past this symbol and the white space around it, or -1 if something else comes next. */
    private static int after(char symbol, byte[] text, int from, int to) {
        int at = Ascii.skipSpaces(text, from, to);
        return at < to && text[at] == symbol ? Ascii.skipSpaces(text, at + 1, to) : -1;
    }

    private record Scalar(DataType type, ValueParser quoted, ValueParser unquoted, boolean acceptsNull)
            implements Reader {
        @Override
        public int read(byte[] text, int at, int to, Column into) {
            return at < to && text[at] == '\'' ? readQuoted(text, at + 1, to, into) : readUnquoted(text, at, to, into);
        }

        private int readQuoted(byte[] text, int from, int to, Column into) {
            boolean escaped = false;
            int end = from;
            while (end < to && (text[end] != '\'' || (end + 1 < to && text[end + 1] == '\''))) {
                boolean pair = text[end] == '\\' || text[end] == '\'';
                escaped |= pair;
                end += pair ? 2 : 1;
            }
            if (end >= to) {
                return -1;
            } else if (escaped) {
                TextBuffer value = new TextBuffer();
                BackslashEscapes.unescapeQuoted(text, from, end, value);
                quoted.parse(value.bytes(), 0, value.end(), into);
            } else {
                quoted.parse(text, from, end, into);
            }
            return end + 1;
        }

        private int readUnquoted(byte[] text, int from, int to, Column into) {
            int end = from;
            while (end < to && !endsWord(text[end])) {
                end++;
            }
            if (Ascii.equalsIgnoreCase(text, from, end, "null")) {
                if (!acceptsNull) {
                    throw ParseErrors.invalidValue(
                            ErrorCode.INCORRECT_DATA, type, text, from, end, "the type is not Nullable");
                }
                type.appendDefault(into);
            } else if (end == from || TextCodecs.isString(type.baseType()) || type.baseType() instanceof JsonType) {
                return -1;
            } else {
                unquoted.parse(text, from, end, into);
            }
            return end;
        }

        private static boolean endsWord(byte b) {
            return b == ',' || b == ']' || b == '}' || b == '(' || b == ')' || b == ':' || Ascii.isSpace(b);
        }
    }
}
