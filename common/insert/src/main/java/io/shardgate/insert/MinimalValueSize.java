package io.shardgate.insert;

import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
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

/** Estimates the bytes of memory that one value of a type takes when it is parsed from the shortest possible input. */
enum MinimalValueSize implements TypeVisitor<Long> {
    INSTANCE;

    /** A number or an offset. The estimate needs to be right only to within a small factor. */
    private static final long SCALAR = Long.BYTES;

    @Override
    public Long visitSimple(SimpleType type) {
        return SCALAR;
    }

    @Override
    public Long visitDateTime(DateTimeType type) {
        return SCALAR;
    }

    @Override
    public Long visitDateTime64(DateTime64Type type) {
        return SCALAR;
    }

    @Override
    public Long visitDecimal(DecimalType type) {
        return type.width() > Long.BYTES ? SCALAR + type.width() : SCALAR;
    }

    @Override
    public Long visitEnum(EnumType type) {
        return SCALAR;
    }

    @Override
    public Long visitFixedString(FixedStringType type) {
        return SCALAR + type.length();
    }

    @Override
    public Long visitNullable(NullableType type) {
        return type.baseType().accept(this);
    }

    @Override
    public Long visitLowCardinality(LowCardinalityType type) {
        return type.baseType().accept(this);
    }

    @Override
    public Long visitArray(ArrayType type) {
        return type.element().accept(this);
    }

    @Override
    public Long visitMap(MapType type) {
        return type.key().accept(this) + type.value().accept(this);
    }

    @Override
    public Long visitTuple(TupleType type) {
        return type.elements().stream()
                .mapToLong(element -> element.accept(this))
                .sum();
    }

    @Override
    public Long visitWideInteger(WideIntegerType type) {
        return SCALAR + type.width();
    }

    @Override
    public Long visitJson(JsonType type) {
        return SCALAR + type.emptyObject().length();
    }

    @Override
    public Long visitAggregateFunction(AggregateFunctionType type) {
        return SCALAR;
    }
}
