package io.shardgate.function.scalar.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.NameIndex;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.TypeVisitor;
import io.shardgate.type.WideIntegerType;
import java.time.temporal.ValueRange;
import java.util.Arrays;
import java.util.List;

/** Chooses the {@link JsonConverter} of each type. */
final class JsonConverterFactory implements TypeVisitor<JsonConverter> {
    /** Any value but null is a string: one of another kind gives its JSON text. */
    static final JsonConverter STRINGS =
            (json, node, into) -> json.kind(node) != JsonKind.NULL && JsonConverter.appendText(json.text(node), into);

    static boolean parses(ValueParser parser, TextBuffer text, Column into) {
        try {
            parser.parse(text.bytes(), 0, text.end(), into);
            return true;
        } catch (ShardgateException notAValue) {
            return false;
        }
    }

    @Override
    public JsonConverter visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 -> JsonNumbers.integers(type);
            case FLOAT32, FLOAT64 -> JsonNumbers.floats(type);
            case BOOL -> bools();
            case STRING -> STRINGS;
            case DATE, DATE32, IPV4, IPV6, UUID -> ofStrings(type);
            case NOTHING -> (json, node, into) -> false;
        };
    }

    @Override
    public JsonConverter visitWideInteger(WideIntegerType type) {
        return JsonNumbers.wideIntegers(type);
    }

    @Override
    public JsonConverter visitDecimal(DecimalType type) {
        return JsonNumbers.decimals(type);
    }

    @Override
    public JsonConverter visitDateTime(DateTimeType type) {
        return either(ofStrings(type), only(JsonKind.INT64, JsonNumbers.integers(SimpleType.UINT32)));
    }

    /** An integer counts the type's ticks, and a number with a point counts seconds. */
    @Override
    public JsonConverter visitDateTime64(DateTime64Type type) {
        ValueParser seconds = TextCodecs.parser(new DecimalType(18, type.precision()), StatementSettings.DEFAULTS);
        JsonConverter numbers = either(
                only(JsonKind.INT64, JsonNumbers.integers(SimpleType.INT64)),
                only(JsonKind.DOUBLE, (json, node, into) -> parses(seconds, json.text(node), into)));
        ValueRange range = ValueRanges.of(type);
        return either(ofStrings(type), (json, node, into) -> {
            int size = into.size();
            if (numbers.append(json, node, into) && !range.isValidValue(((LongColumn) into).get(size))) {
                into.truncate(size);
            }
            return into.size() > size;
        });
    }

    @Override
    public JsonConverter visitEnum(EnumType type) {
        NameIndex names = new NameIndex(List.copyOf(type.names().values()));
        int[] numbers =
                type.names().keySet().stream().mapToInt(Integer::intValue).toArray();
        return (json, node, into) -> {
            int index = -1;
            IntegerText integer = json.integer(node);
            if (json.kind(node) == JsonKind.STRING) {
                TextBuffer name = json.text(node);
                index = names.indexOf(name.bytes(), 0, name.end());
            } else if (integer != null && integer.fits(SimpleType.INT16)) {
                index = Arrays.binarySearch(numbers, (int) integer.value());
            }
            return index >= 0 && JsonConverter.appendLong(numbers[index], into);
        };
    }

    @Override
    public JsonConverter visitFixedString(FixedStringType type) {
        return (json, node, into) -> {
            TextBuffer text = json.text(node);
            int width = ((BytesColumn) into).fixedWidth();
            while (text.end() < width) {
                text.append(0);
            }
            return json.kind(node) != JsonKind.NULL && text.end() == width && JsonConverter.appendText(text, into);
        };
    }

    @Override
    public JsonConverter visitNullable(NullableType type) {
        JsonConverter values = type.inner().accept(this);
        return (json, node, into) -> {
            if (json.kind(node) != JsonKind.NULL) {
                return values.append(json, node, ((NullableColumn) into).values());
            }
            into.appendZero();
            return true;
        };
    }

    @Override
    public JsonConverter visitLowCardinality(LowCardinalityType type) {
        return type.inner().accept(this);
    }

    /** An element that does not convert becomes the default, but if none does, the array does not convert either. */
    @Override
    public JsonConverter visitArray(ArrayType type) {
        JsonConverter elements = type.element().accept(this);
        return only(JsonKind.ARRAY, (json, array, into) -> {
            ListColumn lists = (ListColumn) into;
            boolean converts = json.first(array) == JsonDocument.MISSING;
            for (int node = json.first(array); node != JsonDocument.MISSING; node = json.after(array, node)) {
                converts |= elements.appendOrDefault(type.element(), json, node, lists.child(0));
                ExpressionLimits.checkSize(lists.byteSize());
            }
            lists.endRow();
            return keepIf(converts, into);
        });
    }

    @Override
    public JsonConverter visitMap(MapType type) {
        if (type.key().baseType() != SimpleType.STRING) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception("The keys of JSON are strings, so it gives no " + type);
        }
        JsonConverter values = type.value().accept(this);
        return only(JsonKind.OBJECT, (json, object, into) -> {
            ListColumn maps = (ListColumn) into;
            for (int node = json.first(object); node != JsonDocument.MISSING; node = json.after(object, node)) {
                STRINGS.append(json, json.keyOf(node), maps.child(0));
                values.appendOrDefault(type.value(), json, node, maps.child(1));
                ExpressionLimits.checkSize(maps.byteSize());
            }
            maps.endRow();
            return true;
        });
    }

    /** A named tuple takes an object's values by their keys. Otherwise the values are taken in their order. */
    @Override
    public JsonConverter visitTuple(TupleType type) {
        List<JsonConverter> elements =
                type.elements().stream().map(element -> element.accept(this)).toList();
        byte[][] names = type.names().stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
        return (json, container, into) -> {
            if (!json.kind(container).isContainer()) {
                return false;
            }
            boolean byName = type.isNamed() && json.kind(container) == JsonKind.OBJECT;
            boolean converts = false;
            for (int i = 0; i < elements.size(); i++) {
                int node = byName ? json.member(container, names[i], 0, names[i].length) : json.at(container, i + 1L);
                converts |= elements.get(i)
                        .appendOrDefault(type.elements().get(i), json, node, ((TupleColumn) into).child(i));
            }
            return keepIf(converts, into);
        };
    }

    @Override
    public JsonConverter visitJson(JsonType type) {
        ValueParser parser = TextCodecs.parser(type, StatementSettings.DEFAULTS);
        return only(JsonKind.OBJECT, (json, node, into) -> parses(parser, json.raw(node), into));
    }

    @Override
    public JsonConverter visitAggregateFunction(AggregateFunctionType type) {
        throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception("JSON cannot hold " + type);
    }

    private static JsonConverter bools() {
        JsonConverter numbers = JsonNumbers.integers(SimpleType.UINT8);
        return (json, node, into) -> {
            if (!numbers.append(json, node, into)) {
                return false;
            }
            long[] values = ((LongColumn) into).values();
            values[into.size() - 1] = Long.signum(values[into.size() - 1]);
            return true;
        };
    }

    private static JsonConverter ofStrings(DataType type) {
        ValueParser parser = TextCodecs.parser(type, StatementSettings.DEFAULTS);
        return only(JsonKind.STRING, (json, node, into) -> {
            TextBuffer text = json.text(node);
            return text.end() > 0 && parses(parser, text, into);
        });
    }

    private static JsonConverter only(JsonKind kind, JsonConverter converter) {
        return (json, node, into) -> json.kind(node) == kind && converter.append(json, node, into);
    }

    private static JsonConverter either(JsonConverter first, JsonConverter second) {
        return (json, node, into) -> first.append(json, node, into) || second.append(json, node, into);
    }

    /** Takes back the row that was just appended, unless it is to be kept. */
    private static boolean keepIf(boolean keeps, Column column) {
        if (!keeps) {
            column.truncate(column.size() - 1);
        }
        return keeps;
    }
}
