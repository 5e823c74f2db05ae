package io.shardgate.format.nativeformat;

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

/**
 * How Native lays out a column of one type. The reader and the writer both follow it.
 *
 * @param children the types of an Array's elements, or of a Map's keys and values
 */
record NativeLayout(Kind kind, List<DataType> children) {
    // The version number and the flags in the header of a LowCardinality column.
    static final long DICTIONARY_VERSION = 1;
    static final long HAS_OWN_DICTIONARY = 1 << 9;
    static final long REPLACES_DICTIONARY = 1 << 10;

    enum Kind {
        /** The values one after another, each as in RowBinary. */
        SCALARS,
        /** A NULL flag for each row, followed by a value for each row. */
        NULLABLE,
        /** A dictionary, followed by an index into it for each row. */
        DICTIONARY,
        /** The end offset of each row, followed by a column for each child. */
        LISTS
    }

    private NativeLayout(Kind kind, DataType... children) {
        this(kind, List.of(children));
    }

    static NativeLayout of(DataType type) {
        return type.accept(new Selector());
    }

    /** Counts the LowCardinality types at any depth. The column starts with a version number for each of them. */
    int dictionaries() {
        return kind == Kind.DICTIONARY
                ? 1
                : children.stream().mapToInt(child -> of(child).dictionaries()).sum();
    }

    private static final class Selector implements TypeVisitor<NativeLayout> {
        @Override
        public NativeLayout visitSimple(SimpleType type) {
            return new NativeLayout(Kind.SCALARS);
        }

        @Override
        public NativeLayout visitDateTime(DateTimeType type) {
            return new NativeLayout(Kind.SCALARS);
        }

        @Override
        public NativeLayout visitDateTime64(DateTime64Type type) {
            return new NativeLayout(Kind.SCALARS);
        }

        @Override
        public NativeLayout visitDecimal(DecimalType type) {
            return new NativeLayout(Kind.SCALARS);
        }

        @Override
        public NativeLayout visitEnum(EnumType type) {
            return new NativeLayout(Kind.SCALARS);
        }

        @Override
        public NativeLayout visitFixedString(FixedStringType type) {
            return new NativeLayout(Kind.SCALARS);
        }

        @Override
        public NativeLayout visitNullable(NullableType type) {
            return new NativeLayout(Kind.NULLABLE);
        }

        @Override
        public NativeLayout visitLowCardinality(LowCardinalityType type) {
            return new NativeLayout(Kind.DICTIONARY);
        }

        @Override
        public NativeLayout visitArray(ArrayType type) {
            return new NativeLayout(Kind.LISTS, type.element());
        }

        @Override
        public NativeLayout visitMap(MapType type) {
            return new NativeLayout(Kind.LISTS, type.key(), type.value());
        }

        @Override
        public NativeLayout visitTuple(TupleType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        @Override
        public NativeLayout visitWideInteger(WideIntegerType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        @Override
        public NativeLayout visitJson(JsonType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        @Override
        public NativeLayout visitAggregateFunction(AggregateFunctionType type) {
            throw new UnsupportedOperationException("PENDING");
        }
    }
}
