package io.shardgate.sort;

import io.shardgate.column.BytesColumn;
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

/** How the stored values of a type are ordered. Sorting and comparing both take it from here, so they cannot differ. */
enum ValueOrder {
    /** Longs, as signed numbers. */
    SIGNED,
    /** Longs, as unsigned numbers. */
    UNSIGNED,
    /** The bits of doubles, in IEEE 754's total order. */
    FLOAT,
    /** Little-endian words, as a signed number. */
    WIDE_SIGNED,
    /** Little-endian words, as an unsigned number. */
    WIDE_UNSIGNED,
    /** Byte strings, in the lexicographic order of unsigned bytes. */
    BYTES,
    /** Arrays, maps and tuples, in the lexicographic order of their elements. See {@link NormalizedKeys}. */
    NESTED,
    /** The type cannot be part of a sort key. */
    NONE;

    /** The order of a type's values other than NULL. */
    static ValueOrder of(DataType type) {
        return type.accept(new Classifier());
    }

    /** Maps a value of a {@code LongColumn} to a number that has the same order when it is read as unsigned. */
    long unsignedKey(long value) {
        if (this == FLOAT) {
            return value ^ ((value >> 63) | Long.MIN_VALUE);
        }
        return this == UNSIGNED ? value : value ^ Long.MIN_VALUE;
    }

    boolean isWide() {
        return this == WIDE_SIGNED || this == WIDE_UNSIGNED;
    }

    /** Maps one word of a wide number, counted from the least significant, as {@link #unsignedKey(long)} does. */
    long unsignedKey(BytesColumn wide, int row, int word) {
        long value = SortKeys.word(wide, row, word);
        return this == WIDE_SIGNED && word == words(wide) - 1 ? value ^ Long.MIN_VALUE : value;
    }

    static int words(BytesColumn wide) {
        return wide.fixedWidth() / Long.BYTES;
    }

    private static final class Classifier implements TypeVisitor<ValueOrder> {
        @Override
        public ValueOrder visitSimple(SimpleType type) {
            return switch (type) {
                // The narrower unsigned types are zero-extended, so they are never negative.
                case UINT8, UINT16, UINT32, INT8, INT16, INT32, INT64, BOOL, DATE, DATE32, IPV4, NOTHING -> SIGNED;
                case UINT64 -> UNSIGNED;
                case FLOAT32, FLOAT64 -> FLOAT;
                case IPV6, UUID, STRING -> BYTES;
            };
        }

        @Override
        public ValueOrder visitDateTime(DateTimeType type) {
            return SIGNED;
        }

        @Override
        public ValueOrder visitDateTime64(DateTime64Type type) {
            return SIGNED;
        }

        @Override
        public ValueOrder visitDecimal(DecimalType type) {
            return type.width() > Long.BYTES ? WIDE_SIGNED : SIGNED;
        }

        @Override
        public ValueOrder visitEnum(EnumType type) {
            return SIGNED;
        }

        @Override
        public ValueOrder visitFixedString(FixedStringType type) {
            return BYTES;
        }

        @Override
        public ValueOrder visitNullable(NullableType type) {
            return type.inner().accept(this);
        }

        @Override
        public ValueOrder visitLowCardinality(LowCardinalityType type) {
            return type.inner().accept(this);
        }

        @Override
        public ValueOrder visitArray(ArrayType type) {
            return NESTED;
        }

        @Override
        public ValueOrder visitMap(MapType type) {
            return NESTED;
        }

        @Override
        public ValueOrder visitTuple(TupleType type) {
            return NESTED;
        }

        @Override
        public ValueOrder visitWideInteger(WideIntegerType type) {
            return type.isSigned() ? WIDE_SIGNED : WIDE_UNSIGNED;
        }

        @Override
        public ValueOrder visitJson(JsonType type) {
            return NONE;
        }

        @Override
        public ValueOrder visitAggregateFunction(AggregateFunctionType type) {
            return NONE;
        }
    }
}
