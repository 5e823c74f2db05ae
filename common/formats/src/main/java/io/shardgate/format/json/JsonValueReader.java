package io.shardgate.format.json;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.ListSizeLimit;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.List;

/** Reads JSON values of one type. One final class serves all types, so that the row loop's calls are direct. */
final class JsonValueReader {
    private static final byte[] ZERO_AND_ONE = {'0', '1'};

    private final DataType type;
    private final Kind kind;
    private final ValueParser quoted;
    private final ValueParser bare;
    private final List<JsonValueReader> children;
    private final boolean takesNull;
    private final boolean emptyIsOmitted;

    private enum Kind {
        STRING,
        FIXED_STRING,
        NUMBER,
        OTHER_SCALAR,
        ARRAY,
        MAP
    }

    JsonValueReader(DataType type, Settings settings) {
        this.type = type;
        DataType base = type.baseType();
        if (base instanceof ArrayType array) {
            kind = Kind.ARRAY;
            children = List.of(new JsonValueReader(array.element(), settings));
        } else if (base instanceof MapType map) {
            kind = Kind.MAP;
            children = List.of(new JsonValueReader(map.key(), settings), new JsonValueReader(map.value(), settings));
        } else {
            kind = scalarKind(base);
            children = List.of();
        }
        quoted = TextCodecs.parser(base, settings);
        bare = kind == Kind.OTHER_SCALAR || kind == Kind.NUMBER ? TextCodecs.numberParser(base, settings) : quoted;
        takesNull = type.isNullable() || settings.get(FormatSettings.NULL_AS_DEFAULT);
        emptyIsOmitted = settings.get(FormatSettings.JSON_EMPTY_AS_DEFAULT);
    }

    static JsonValueReader[] ofEach(List<Field> fields, Settings settings) {
        JsonValueReader[] values = new JsonValueReader[fields.size()];
        Arrays.setAll(values, i -> new JsonValueReader(fields.get(i).type(), settings));
        return values;
    }

    void read(JsonScanner json, InputBlockBuilder rows, int column) {
        if (emptyIsOmitted && json.takeEmptyString()) {
            rows.omit(column);
        } else if (!read(json, rows.column(column))) {
            rows.appendNull(column);
        }
    }

    /** Appends the next value, or returns false if it is null. */
    private boolean read(JsonScanner json, Column column) {
        Column into = column instanceof NullableColumn nullable ? nullable.values() : column;
        byte first = json.peek();
        if (first == '{' || first == '[') {
            readStructure(json, into);
            return true;
        }
        return first == '"' ? readString(json, into) : readWord(json, into);
    }

    private boolean readString(JsonScanner json, Column into) {
        if (!children.isEmpty()) {
            throw wrongShape(json);
        }
        json.scanString();
        if (kind == Kind.STRING && json.isPlainAscii()) {
            ((BytesColumn) into).append(json.bytes, json.from, json.to);
        } else if (kind == Kind.NUMBER && json.from == json.to) {
            return false;
        } else {
            json.parseString(quoted, into);
        }
        return true;
    }

    private boolean readWord(JsonScanner json, Column into) {
        json.scanWord();
        if (kind == Kind.NUMBER && json.bytes[json.from] <= '9') {
            bare.parse(json.bytes, json.from, json.to, into);
            return true;
        }
        json.checkWord();
        if (json.wordIs("null")) {
            return false;
        } else if (!children.isEmpty()) {
            json.at = json.from;
            throw wrongShape(json);
        } else if (kind == Kind.NUMBER && (json.wordIs("true") || json.wordIs("false"))) {
            int digit = json.wordIs("true") ? 1 : 0;
            bare.parse(ZERO_AND_ONE, digit, digit + 1, into);
        } else {
            bare.parse(json.bytes, json.from, json.to, into);
        }
        return true;
    }

    /** A string column takes an array or an object as it was written. */
    private void readStructure(JsonScanner json, Column into) {
        if (kind == Kind.STRING || kind == Kind.FIXED_STRING) {
            int from = json.at;
            json.skipValue();
            quoted.parse(json.bytes, from, json.at, into);
        } else if (kind == Kind.ARRAY && json.take('[')) {
            readElements(json, (ListColumn) into, ']');
        } else if (kind == Kind.MAP && json.take('{')) {
            readElements(json, (ListColumn) into, '}');
        } else {
            throw wrongShape(json);
        }
    }

    private void readElements(JsonScanner json, ListColumn into, char close) {
        long sizeBefore = into.byteSize();
        int last = children.size() - 1;
        JsonValueReader element = children.get(last);
        for (boolean more = !json.take(close); more; more = json.hasNext(close)) {
            if (kind == Kind.MAP) {
                json.scanString();
                json.parseString(children.get(0).quoted, into.child(0));
                json.expect(':');
            }
            if (emptyIsOmitted && json.takeEmptyString()) {
                element.type.appendDefault(into.child(last));
            } else if (!element.read(json, into.child(last))) {
                if (!element.takesNull) {
                    throw InputBlockBuilder.nullRefused(element.type);
                }
                element.type.appendDefault(into.child(last));
            }
            ListSizeLimit.check(into, sizeBefore);
        }
        into.endRow();
    }

    private ShardgateException wrongShape(JsonScanner json) {
        return kind == Kind.ARRAY
                ? json.unexpected(ErrorCode.CANNOT_READ_ARRAY_FROM_TEXT, "an array for " + type)
                : json.unexpected((kind == Kind.MAP ? "an object for " : "a single value for ") + type);
    }

    private static Kind scalarKind(DataType base) {
        if (TextCodecs.isString(base)) {
            return base == SimpleType.STRING ? Kind.STRING : Kind.FIXED_STRING;
        }
        return TextCodecs.isNumber(base) ? Kind.NUMBER : Kind.OTHER_SCALAR;
    }
}
