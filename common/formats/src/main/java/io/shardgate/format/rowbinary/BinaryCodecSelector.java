package io.shardgate.format.rowbinary;

import io.shardgate.text.ValueParser;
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
import java.util.List;
import java.util.function.Function;

/**
 * Chooses the {@link BinaryValueCodec} of each type.
 *
 * @param jsonParsers gives the parser that checks the values of a JSON type
 */
record BinaryCodecSelector(Function<DataType, ValueParser> jsonParsers) implements TypeVisitor<BinaryValueCodec> {
    @Override
    public BinaryValueCodec visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, UINT64, BOOL, DATE, IPV4, NOTHING ->
                new ScalarCodecs.Integers(type, type.width(), /* signed= */ false);
            case INT8, INT16, INT32, INT64, DATE32 -> new ScalarCodecs.Integers(type, type.width(), /* signed= */ true);
            case FLOAT32, FLOAT64 -> new ScalarCodecs.Floats(type.width());
            case IPV6 -> new ScalarCodecs.Bytes(type.width());
            case UUID -> new ScalarCodecs.Uuids();
            case STRING -> new StringCodecs.Strings();
        };
    }

    @Override
    public BinaryValueCodec visitDateTime(DateTimeType type) {
        return new ScalarCodecs.Integers(type, Integer.BYTES, /* signed= */ false);
    }

    @Override
    public BinaryValueCodec visitDateTime64(DateTime64Type type) {
        return new ScalarCodecs.Integers(type, Long.BYTES, /* signed= */ true);
    }

    @Override
    public BinaryValueCodec visitDecimal(DecimalType type) {
        return type.width() > Long.BYTES
                ? new ScalarCodecs.WideDecimals(type)
                : new ScalarCodecs.Integers(type, type.width(), /* signed= */ true);
    }

    @Override
    public BinaryValueCodec visitEnum(EnumType type) {
        return new ScalarCodecs.Enums(type);
    }

    @Override
    public BinaryValueCodec visitFixedString(FixedStringType type) {
        return new ScalarCodecs.Bytes(type.length());
    }

    @Override
    public BinaryValueCodec visitNullable(NullableType type) {
        return new BinaryValueCodec.OrNull(type.inner().accept(this));
    }

    @Override
    public BinaryValueCodec visitLowCardinality(LowCardinalityType type) {
        return type.withoutLowCardinality().accept(this);
    }

    @Override
    public BinaryValueCodec visitArray(ArrayType type) {
        return new BinaryValueCodec.Lists(List.of(type.element().accept(this)));
    }

    @Override
    public BinaryValueCodec visitMap(MapType type) {
        return new BinaryValueCodec.Lists(
                List.of(type.key().accept(this), type.value().accept(this)));
    }

    @Override
    public BinaryValueCodec visitTuple(TupleType type) {
        return new BinaryValueCodec.Tuples(
                type.elements().stream().map(element -> element.accept(this)).toList());
    }

    @Override
    public BinaryValueCodec visitWideInteger(WideIntegerType type) {
        return new ScalarCodecs.Bytes(type.width());
    }

    @Override
    public BinaryValueCodec visitJson(JsonType type) {
        return new StringCodecs.JsonObjects(jsonParsers.apply(type));
    }

    @Override
    public BinaryValueCodec visitAggregateFunction(AggregateFunctionType type) {
        return new BinaryValueCodec.States(type);
    }
}
