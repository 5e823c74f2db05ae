package io.shardgate.function.kernel;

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

/**
 * How ClickHouse holds a value in memory, if its type is stored as a number. The width and the sign decide the result
 * types of arithmetic, and which bytes are hashed.
 *
 * @param width the bytes of a value, or 0 if the type is not stored as a number
 */
public record NumericLayout(int width, boolean signed) {
    private static final NumericLayout NONE = new NumericLayout(0, false);
    private static final TypeVisitor<NumericLayout> BY_TYPE = new ByType();

    /** A Nullable or LowCardinality type has no such layout, so pass its base type. */
    public static NumericLayout of(DataType type) {
        return type.accept(BY_TYPE);
    }

    public boolean isNumeric() {
        return width > 0;
    }

    private static final class ByType implements TypeVisitor<NumericLayout> {
        @Override
        public NumericLayout visitSimple(SimpleType type) {
            return switch (type) {
                case UINT8, UINT16, UINT32, UINT64, BOOL, DATE, IPV4 -> new NumericLayout(type.width(), false);
                case INT8, INT16, INT32, INT64, FLOAT32, FLOAT64, DATE32 -> new NumericLayout(type.width(), true);
                case IPV6, UUID, STRING, NOTHING -> NONE;
            };
        }

        @Override
        public NumericLayout visitDateTime(DateTimeType type) {
            return new NumericLayout(Integer.BYTES, false);
        }

        @Override
        public NumericLayout visitDateTime64(DateTime64Type type) {
            return new NumericLayout(Long.BYTES, true);
        }

        @Override
        public NumericLayout visitDecimal(DecimalType type) {
            return new NumericLayout(type.width(), true);
        }

        @Override
        public NumericLayout visitEnum(EnumType type) {
            return new NumericLayout(type.width(), true);
        }

        @Override
        public NumericLayout visitFixedString(FixedStringType type) {
            return NONE;
        }

        @Override
        public NumericLayout visitNullable(NullableType type) {
            return NONE;
        }

        @Override
        public NumericLayout visitLowCardinality(LowCardinalityType type) {
            return NONE;
        }

        @Override
        public NumericLayout visitArray(ArrayType type) {
            return NONE;
        }

        @Override
        public NumericLayout visitMap(MapType type) {
            return NONE;
        }

        @Override
        public NumericLayout visitTuple(TupleType type) {
            return NONE;
        }

        @Override
        public NumericLayout visitWideInteger(WideIntegerType type) {
            return new NumericLayout(type.width(), type.isSigned());
        }

        @Override
        public NumericLayout visitJson(JsonType type) {
            return NONE;
        }

        @Override
        public NumericLayout visitAggregateFunction(AggregateFunctionType type) {
            return NONE;
        }
    }
}
