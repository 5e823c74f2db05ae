package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.INT16;
import static io.shardgate.type.SimpleType.INT32;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.INT8;
import static io.shardgate.type.SimpleType.UINT16;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;
import static io.shardgate.type.WideIntegerType.INT128;
import static io.shardgate.type.WideIntegerType.INT256;
import static io.shardgate.type.WideIntegerType.UINT128;
import static io.shardgate.type.WideIntegerType.UINT256;

import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.time.temporal.ValueRange;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** Chooses the types of integer results, and converts between a number and the long that holds it in a column. */
public final class NumericValues {
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private NumericValues() {}

    /** Returns the signed integer type of this many bytes, or Int64 if that is more than eight. */
    public static SimpleType signed(int width) {
        return width == 1 ? INT8 : width == 2 ? INT16 : width == 4 ? INT32 : INT64;
    }

    public static SimpleType unsigned(int width) {
        return width == 1 ? UINT8 : width == 2 ? UINT16 : width == 4 ? UINT32 : UINT64;
    }

    /** Returns the integer type of this width that is signed if either of the two types is signed. */
    public static SimpleType integer(int width, DataType a, DataType b) {
        return isSigned(a) || isSigned(b) ? signed(width) : unsigned(width);
    }

    /** Returns the integer type of this many bytes, up to 32. */
    public static DataType integerOfAnyWidth(int width, boolean signed) {
        if (width <= Long.BYTES) {
            return signed ? signed(width) : unsigned(width);
        }
        return width == INT128.width() ? (signed ? INT128 : UINT128) : (signed ? INT256 : UINT256);
    }

    public static int width(DataType type) {
        return NumericLayout.of(type).width();
    }

    public static boolean isSigned(DataType type) {
        return NumericLayout.of(type).signed();
    }

    /** Truncates a value to the width of an integer type, and extends its sign if the type is signed. */
    public static long wrap(long value, SimpleType type) {
        int unused = Long.SIZE - Byte.SIZE * type.width();
        return type.isSignedInteger() ? value << unused >> unused : value << unused >>> unused;
    }

    /** Returns the operator that maps a value to the bytes that ClickHouse holds for it, in the low end of a long. */
    public static LongUnaryOperator storedBits(DataType type) {
        if (type == FLOAT32) {
            return value -> Integer.toUnsignedLong(Float.floatToRawIntBits((float) toDouble(value)));
        }
        long mask = wrap(-1, unsigned(width(type)));
        return value -> value & mask;
    }

    public static double toDouble(long bits) {
        return Double.longBitsToDouble(bits);
    }

    public static long toBits(double real) {
        return Double.doubleToLongBits(real);
    }

    /** Returns the bits of the nearest value that the given float type can hold. */
    public static long toBits(double real, DataType type) {
        return toBits(type == FLOAT32 ? (float) real : real);
    }

    public static double unsignedToDouble(long value) {
        return value >= 0 ? (double) value : 2.0 * (double) (value >>> 1 | (value & 1));
    }

    /** Rounds towards zero. */
    public static double truncate(double value) {
        return value < 0 ? Math.ceil(value) : Math.floor(value);
    }

    public static long powerOfTen(int exponent) {
        requireFits(exponent < POWERS_OF_TEN.length);
        return POWERS_OF_TEN[exponent];
    }

    public static long requireInRange(ValueRange range, long value) {
        requireFits(range.isValidValue(value));
        return value;
    }

    /** Throws an exception without a message. The loop that catches it reports the row and the type. */
    public static void requireFits(boolean fits) {
        if (!fits) {
            throw new ArithmeticException();
        }
    }
}
