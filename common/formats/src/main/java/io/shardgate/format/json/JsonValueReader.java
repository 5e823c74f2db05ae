package io.shardgate.format.json;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.ListSizeLimit;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.Field;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.TypeVisitor;
import io.shardgate.type.WideIntegerType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON values of one type into a column. One final class serves all types, so that the calls in the row loop are
 * not virtual.
 */
final class JsonValueReader {
    private static final byte[] ZERO_AND_ONE = {'0', '1'};

    private final DataType type;
    private final Kind kind;
    private final ValueParser quoted;
    private final ValueParser bare;
    private final List<JsonValueReader> children;
    private final @Nullable JsonTupleReader tuples;
    private final boolean takesScalars;
    private final boolean takesNull;
    private final boolean emptyIsOmitted;

    /** Which JSON values a type accepts. */
    private enum Kind {
        STRING,
        FIXED_STRING,
        NUMBER,
        OTHER_SCALAR,
        ARRAY,
        MAP,
        TUPLE,
        /** The type JSON. */
        OBJECT
    }

    /** @param path the name under which the matcher is told of a tuple's unknown keys */
    JsonValueReader(DataType type, String path, ReaderInput source, ColumnMatcher matcher) {
        this.type = type;
        Settings settings = source.settings();
        DataType base = type.baseType();
        kind = type.accept(new KindSelector());
        children = kind == Kind.ARRAY || kind == Kind.MAP
                ? base.children().stream()
                        .map(child -> new JsonValueReader(child, path, source, matcher))
                        .toList()
                : List.of();
        tuples = base instanceof TupleType tuple ? new JsonTupleReader(tuple, path, source, matcher) : null;
        takesScalars = !TextCodecs.isComposite(base) && kind != Kind.OBJECT;
        quoted = source.parser(base);
        bare = kind == Kind.OTHER_SCALAR || kind == Kind.NUMBER ? TextCodecs.numberParser(base, settings) : quoted;
        takesNull = type.isNullable() || settings.get(FormatSettings.NULL_AS_DEFAULT);
        emptyIsOmitted = settings.get(FormatSettings.JSON_EMPTY_AS_DEFAULT);
    }

    static JsonValueReader[] ofEach(ReaderInput source, ColumnMatcher matcher) {
        List<Field> fields = source.fields();
        JsonValueReader[] values = new JsonValueReader[fields.size()];
        Arrays.setAll(
                values,
                i -> new JsonValueReader(fields.get(i).type(), fields.get(i).name(), source, matcher));
        return values;
    }

    void read(JsonScanner json, InputBlockBuilder rows, int column) {
        if (emptyIsOmitted && json.takeEmptyString()) {
            rows.omit(column);
        } else if (!read(json, rows.column(column))) {
            rows.appendNull(column);
        }
    }

    /** Reads a value inside an array, a map or a tuple, where there is no DEFAULT but only the type's own. */
    void readElement(JsonScanner json, Column into) {
        if (emptyIsOmitted && json.takeEmptyString()) {
            type.appendDefault(into);
        } else if (!read(json, into)) {
            if (!takesNull) {
                throw InputBlockBuilder.nullRefused(type);
            }
            type.appendDefault(into);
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
        if (!takesScalars) {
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
        } else if (!takesScalars) {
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

    /** Reads a JSON array or object. A string column stores it as it was written. */
    private void readStructure(JsonScanner json, Column into) {
        if (kind == Kind.STRING || kind == Kind.FIXED_STRING || (kind == Kind.OBJECT && json.peek() == '{')) {
            int from = json.at;
            json.skipValue();
            quoted.parse(json.bytes, from, json.at, into);
        } else if (kind == Kind.ARRAY && json.take('[')) {
            readElements(json, (ListColumn) into, ']');
        } else if (kind == Kind.MAP && json.take('{')) {
            readElements(json, (ListColumn) into, '}');
        } else if (tuples != null) {
            tuples.read(json, (TupleColumn) into);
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
            element.readElement(json, into.child(last));
            ListSizeLimit.check(into, sizeBefore);
        }
        into.endRow();
    }

    private ShardgateException wrongShape(JsonScanner json) {
        if (tuples != null) {
            return tuples.wrongShape(json);
        } else if (kind == Kind.OBJECT) {
            return json.unexpected(ErrorCode.INCORRECT_DATA, "an object, without quotes around it, for " + type);
        }
        return kind == Kind.ARRAY
                ? json.unexpected(ErrorCode.CANNOT_READ_ARRAY_FROM_TEXT, "an array for " + type)
                : json.unexpected((kind == Kind.MAP ? "an object for " : "a single value for ") + type);
    }

    private static final class KindSelector implements TypeVisitor<Kind> {
        @Override
        public Kind visitSimple(SimpleType type) {
            return switch (type) {
                case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64, FLOAT32, FLOAT64 -> Kind.NUMBER;
                case STRING -> Kind.STRING;
                case BOOL, DATE, DATE32, IPV4, IPV6, UUID, NOTHING -> Kind.OTHER_SCALAR;
            };
        }

        @Override
        public Kind visitDateTime(DateTimeType type) {
            return Kind.OTHER_SCALAR;
        }

        @Override
        public Kind visitDateTime64(DateTime64Type type) {
            return Kind.OTHER_SCALAR;
        }

        @Override
        public Kind visitDecimal(DecimalType type) {
            return Kind.NUMBER;
        }

        @Override
        public Kind visitEnum(EnumType type) {
            return Kind.OTHER_SCALAR;
        }

        @Override
        public Kind visitFixedString(FixedStringType type) {
            return Kind.FIXED_STRING;
        }

        @Override
        public Kind visitNullable(NullableType type) {
            return type.inner().accept(this);
        }

        @Override
        public Kind visitLowCardinality(LowCardinalityType type) {
            return type.withoutLowCardinality().accept(this);
        }

        @Override
        public Kind visitArray(ArrayType type) {
            return Kind.ARRAY;
        }

        @Override
        public Kind visitMap(MapType type) {
            return Kind.MAP;
        }

        @Override
        public Kind visitTuple(TupleType type) {
            return Kind.TUPLE;
        }

        @Override
        public Kind visitWideInteger(WideIntegerType type) {
            return Kind.NUMBER;
        }

        @Override
        public Kind visitJson(JsonType type) {
            return Kind.OBJECT;
        }

        @Override
        public Kind visitAggregateFunction(AggregateFunctionType type) {
            // Every value reaches the parser, which refuses it.
            return Kind.FIXED_STRING;
        }
    }
}
