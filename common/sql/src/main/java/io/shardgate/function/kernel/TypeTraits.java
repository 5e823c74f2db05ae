package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.DATE;
import static io.shardgate.type.SimpleType.DATE32;
import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.IPV4;
import static io.shardgate.type.SimpleType.NOTHING;

import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.WideIntegerType;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Classifies types as functions need them. Except for {@link #nullable}, the methods take a type without Nullable and
 * LowCardinality.
 */
public final class TypeTraits {
    /** The type of a bare NULL. */
    public static final DataType NULL = new NullableType(NOTHING);

    private TypeTraits() {}

    public static DataType nullable(DataType type) {
        return type.isNullable() ? type.withoutLowCardinality() : new NullableType(type.withoutLowCardinality());
    }

    public static boolean isComposite(DataType type) {
        return type instanceof ArrayType || type instanceof MapType;
    }

    public static boolean isFloat(DataType type) {
        return type == FLOAT32 || type == FLOAT64;
    }

    public static boolean isNumber(DataType type) {
        return TextCodecs.isNumber(type) || type == BOOL;
    }

    /** Whether this is an integer or a decimal that does not fit in a long. */
    public static boolean isWide(DataType type) {
        return type instanceof WideIntegerType || (type instanceof DecimalType decimal && decimal.width() > Long.BYTES);
    }

    public static boolean isIntegerOfAnyWidth(DataType type) {
        return type.isInteger() || type instanceof WideIntegerType;
    }

    /** Whether the values are whole numbers of 64 bits or fewer, whatever they stand for. */
    public static boolean isIntegral(DataType type) {
        return type.isInteger()
                || type == BOOL
                || type == IPV4
                || isDate(type)
                || type instanceof DateTimeType
                || type instanceof EnumType;
    }

    public static boolean isDate(DataType type) {
        return type == DATE || type == DATE32;
    }

    public static boolean isTime(DataType type) {
        return type instanceof DateTimeType || type instanceof DateTime64Type;
    }

    public static boolean isTemporal(DataType type) {
        return isDate(type) || isTime(type);
    }

    public static @Nullable ZoneId declaredZone(DataType type) {
        if (type instanceof DateTime64Type time) {
            return time.declaredZone();
        }
        return type instanceof DateTimeType time ? time.declaredZone() : null;
    }

    /** Returns the number of fractional digits of a Decimal or a DateTime64, and 0 for any other type. */
    public static int scale(DataType type) {
        if (type instanceof DecimalType decimal) {
            return decimal.scale();
        }
        return type instanceof DateTime64Type time ? time.precision() : 0;
    }
}
