package io.shardgate.format.nativeformat;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.FormatSettings;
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
 * @param children the types inside a Nullable, an Array, a Map or a Tuple
 */
record NativeLayout(Kind kind, List<DataType> children) {
    // The version number and the flags in the header of a LowCardinality column.
    static final long DICTIONARY_VERSION = 1;
    static final long HAS_OWN_DICTIONARY = 1 << 9;
    static final long REPLACES_DICTIONARY = 1 << 10;

    private static final long INDEX_WIDTH_BITS = 3;

    /** The version number that marks a JSON column as a column of strings. */
    static final long JSON_AS_STRING_VERSION = 1;

    enum Kind {
        /** The values one after another, each as in RowBinary. */
        SCALARS,
        /** A NULL flag for each row, followed by a value for each row. */
        NULLABLE,
        /** A dictionary, followed by an index into it for each row. */
        DICTIONARY,
        /** The end offset of each row, followed by a column for each child. */
        LISTS,
        /** A column for each element. */
        TUPLES,
        /** The text of each object, as a string. */
        JSON
    }

    private NativeLayout(Kind kind, DataType... children) {
        this(kind, List.of(children));
    }

    static NativeLayout of(DataType type) {
        return type.accept(new Selector());
    }

    /** The dictionaries and JSON types at any depth, in order. The column starts with a version number for each. */
    List<Kind> versioned() {
        return kind == Kind.DICTIONARY || kind == Kind.JSON
                ? List.of(kind)
                : children.stream()
                        .flatMap(child -> of(child).versioned().stream())
                        .toList();
    }

    /** Checks one of the version numbers that a column starts with. */
    static void checkVersion(Kind kind, long version) {
        if (kind == Kind.DICTIONARY) {
            require(version == DICTIONARY_VERSION, "an unknown version of LowCardinality");
        } else if (version != JSON_AS_STRING_VERSION) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("The JSON is split into paths (serialization version " + version
                    + "), and Native is read only with JSON as text. Write it with "
                    + FormatSettings.NATIVE_WRITE_JSON_AS_STRING.name() + "=1, or send it as a String column");
        }
    }

    /** Checks the flags before a dictionary, and returns the bytes of each index into it. */
    static int indexWidth(long flags) {
        require((flags & ~REPLACES_DICTIONARY & ~INDEX_WIDTH_BITS) == HAS_OWN_DICTIONARY, "a shared dictionary");
        return 1 << (flags & INDEX_WIDTH_BITS);
    }

    static void require(boolean condition, String otherwiseHas) {
        if (!condition) {
            throw blockHas(otherwiseHas);
        }
    }

    static ShardgateException blockHas(String fault) {
        return ErrorCode.INCORRECT_DATA.exception("The Native block has " + fault);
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
            return new NativeLayout(Kind.NULLABLE, type.inner());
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
            return new NativeLayout(Kind.TUPLES, type.elements());
        }

        @Override
        public NativeLayout visitWideInteger(WideIntegerType type) {
            return new NativeLayout(Kind.SCALARS);
        }

        @Override
        public NativeLayout visitJson(JsonType type) {
            return new NativeLayout(Kind.JSON);
        }

        @Override
        public NativeLayout visitAggregateFunction(AggregateFunctionType type) {
            return new NativeLayout(Kind.SCALARS);
        }
    }
}
