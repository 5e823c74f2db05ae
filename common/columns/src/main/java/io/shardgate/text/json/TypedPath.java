package io.shardgate.text.json;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.text.Ascii;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The type that a JSON type declares for one path. Its values are parsed as that type and printed again, so they are
 * checked and spelled as in a column of it.
 */
final class TypedPath {
    private static final byte[] ZERO_AND_ONE = {'0', '1'};

    final String path;
    final DataType type;
    /** What is stored where the path is missing or null. */
    final byte[] defaultText;
    /** The type of an array's elements or of a map's values. */
    final @Nullable TypedPath element;

    private final ScalarCodec codec;
    private final boolean isHeldInLongs;

    /** The columns through which values pass. Each thread has its own. */
    record Scratch(LongColumn longs, BytesColumn bytes, TextBuffer text) {
        Scratch() {
            this(new LongColumn(), new BytesColumn(0), new TextBuffer());
        }
    }

    TypedPath(String path, DataType type, Function<DataType, ScalarCodec> codecs) {
        this.path = path;
        this.type = type;
        DataType base = type.baseType();
        boolean isList = base instanceof ArrayType
                || (base instanceof MapType map && map.key().baseType() == SimpleType.STRING);
        if (!isList && (!base.canBeNullable() || base instanceof JsonType || base instanceof FixedStringType)) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "The path " + path + " of a JSON type cannot hold " + type
                            + ". Use a number, String, date or the like, or an Array or a Map(String, …) of one, or leave the type out");
        }
        element =
                isList ? new TypedPath(path, base.children().get(base.children().size() - 1), codecs) : null;
        codec = codecs.apply(base);
        Column zero = base.newColumn();
        base.appendDefault(zero);
        isHeldInLongs = zero instanceof LongColumn;
        TextBuffer text = new TextBuffer();
        if (type.isNullable()) {
            text.append("null");
        } else if (isList) {
            codec.printer().print(zero, 0, text);
        } else {
            print(zero, new TextBuffer(), text);
        }
        defaultText = Arrays.copyOf(text.bytes(), text.end());
    }

    boolean isString() {
        return type.baseType() == SimpleType.STRING;
    }

    /** Converts a scalar: the unescaped contents of a string, or else a number, {@code true} or {@code false}. */
    void convert(byte[] text, int from, int to, boolean wasQuoted, Scratch scratch, TextBuffer into) {
        Column value = isHeldInLongs ? scratch.longs : scratch.bytes;
        value.truncate(0);
        if (!wasQuoted && codec.isNumber() && text[from] > '9') {
            int digit = text[from] == 't' ? 1 : 0;
            codec.bare().parse(ZERO_AND_ONE, digit, digit + 1, value);
        } else {
            (wasQuoted ? codec.quoted() : codec.bare()).parse(text, from, to, value);
        }
        print(value, scratch.text, into);
    }

    /** A float that is not finite becomes a string, since JSON has no such number. */
    private void print(Column value, TextBuffer text, TextBuffer into) {
        text.clear();
        codec.printer().print(value, 0, text);
        if (type.baseType() == SimpleType.BOOL || (codec.isNumber() && Ascii.isNumber(text.bytes(), 0, text.end()))) {
            into.append(text.bytes(), 0, text.end());
        } else {
            JsonValueWriter.quote(text, into);
        }
    }
}
