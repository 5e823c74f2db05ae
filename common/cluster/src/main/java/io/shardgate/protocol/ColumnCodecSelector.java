package io.shardgate.protocol;

import io.shardgate.column.BytesColumn;
import io.shardgate.protocol.ColumnCodec.BytesCodec;
import io.shardgate.protocol.ColumnCodec.ListCodec;
import io.shardgate.protocol.ColumnCodec.NullableCodec;
import io.shardgate.protocol.ColumnCodec.NumberCodec;
import io.shardgate.protocol.ColumnCodec.TupleCodec;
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

/** Picks the {@link ColumnCodec} for a type. */
enum ColumnCodecSelector implements TypeVisitor<ColumnCodec> {
    PLAIN,
    /** Release 0.1.0 cannot read dictionaries. */
    WITH_DICTIONARIES;

    static final ColumnCodec NUMBERS = new NumberCodec();

    ColumnCodec of(DataType type) {
        return type.accept(this);
    }

    @Override
    public ColumnCodec visitSimple(SimpleType type) {
        return ofScalar(type);
    }

    @Override
    public ColumnCodec visitDateTime(DateTimeType type) {
        return NUMBERS;
    }

    @Override
    public ColumnCodec visitDateTime64(DateTime64Type type) {
        return NUMBERS;
    }

    @Override
    public ColumnCodec visitDecimal(DecimalType type) {
        return ofScalar(type);
    }

    @Override
    public ColumnCodec visitEnum(EnumType type) {
        return NUMBERS;
    }

    @Override
    public ColumnCodec visitFixedString(FixedStringType type) {
        return ofScalar(type);
    }

    @Override
    public ColumnCodec visitNullable(NullableType type) {
        return new NullableCodec(of(type.baseType()));
    }

    @Override
    public ColumnCodec visitLowCardinality(LowCardinalityType type) {
        return of(type.withoutLowCardinality());
    }

    @Override
    public ColumnCodec visitArray(ArrayType type) {
        return new ListCodec(List.of(of(type.element())));
    }

    @Override
    public ColumnCodec visitMap(MapType type) {
        return new ListCodec(List.of(of(type.key()), of(type.value())));
    }

    @Override
    public ColumnCodec visitTuple(TupleType type) {
        return new TupleCodec(type.elements().stream().map(this::of).toList());
    }

    @Override
    public ColumnCodec visitWideInteger(WideIntegerType type) {
        return ofScalar(type);
    }

    @Override
    public ColumnCodec visitJson(JsonType type) {
        return ofScalar(type);
    }

    @Override
    public ColumnCodec visitAggregateFunction(AggregateFunctionType type) {
        return ofScalar(type);
    }

    /** The type decides whether its values are held as numbers or as bytes. */
    private ColumnCodec ofScalar(DataType type) {
        return type.newColumn() instanceof BytesColumn bytes
                ? new BytesCodec(bytes.fixedWidth(), this == WITH_DICTIONARIES)
                : NUMBERS;
    }
}
