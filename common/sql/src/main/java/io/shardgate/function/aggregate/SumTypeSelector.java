package io.shardgate.function.aggregate;

import io.shardgate.function.kernel.WideDecimals;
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
import java.util.Optional;

/** Gives the type of {@code sum} over each type, or nothing if the type cannot be summed, averaged or given a variance. */
final class SumTypeSelector implements TypeVisitor<Optional<DataType>> {
    private static final int DECIMAL128_DIGITS = 38;

    static boolean isSummable(DataType type) {
        return type.accept(new SumTypeSelector()).isPresent();
    }

    @Override
    public Optional<DataType> visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, UINT64, BOOL -> Optional.of(SimpleType.UINT64);
            case INT8, INT16, INT32, INT64 -> Optional.of(SimpleType.INT64);
            case FLOAT32, FLOAT64 -> Optional.of(SimpleType.FLOAT64);
            case NOTHING -> Optional.of(type);
            case DATE, DATE32, IPV4, IPV6, UUID, STRING -> Optional.empty();
        };
    }

    @Override
    public Optional<DataType> visitDateTime(DateTimeType type) {
        return Optional.empty();
    }

    @Override
    public Optional<DataType> visitDateTime64(DateTime64Type type) {
        return Optional.empty();
    }

    @Override
    public Optional<DataType> visitDecimal(DecimalType type) {
        return Optional.of(WideDecimals.typeFor(Math.max(DECIMAL128_DIGITS, type.precision()), type.scale()));
    }

    @Override
    public Optional<DataType> visitEnum(EnumType type) {
        return Optional.empty();
    }

    @Override
    public Optional<DataType> visitFixedString(FixedStringType type) {
        return Optional.empty();
    }

    @Override
    public Optional<DataType> visitNullable(NullableType type) {
        return type.inner().accept(this);
    }

    @Override
    public Optional<DataType> visitLowCardinality(LowCardinalityType type) {
        return type.withoutLowCardinality().accept(this);
    }

    @Override
    public Optional<DataType> visitArray(ArrayType type) {
        return Optional.empty();
    }

    @Override
    public Optional<DataType> visitMap(MapType type) {
        return Optional.empty();
    }

    @Override
    public Optional<DataType> visitTuple(TupleType type) {
        return Optional.empty();
    }

    @Override
    public Optional<DataType> visitWideInteger(WideIntegerType type) {
        return Optional.of(type);
    }

    @Override
    public Optional<DataType> visitJson(JsonType type) {
        return Optional.empty();
    }

    @Override
    public Optional<DataType> visitAggregateFunction(AggregateFunctionType type) {
        return Optional.empty();
    }
}
