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

import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.time.temporal.ValueRange;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** How integers and floats are typed, and how they lie in a long. */
public final class NumericValues {
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private NumericValues() {}

    /** Widths past eight bytes are eight. */
    public static SimpleType signed(int width) {
        return width == 1 ? INT8 : width == 2 ? INT16 : width == 4 ? INT32 : INT64;
    }

    public static SimpleType unsigned(int width) {
        return width == 1 ? UINT8 : width == 2 ? UINT16 : width == 4 ? UINT32 : UINT64;
    }

    /** An integer that is signed if either of two types is. */
    public static SimpleType integer(int width, DataType a, DataType b) {
        return isSigned(a) || isSigned(b) ? signed(width) : unsigned(width);
    }

    public static int width(DataType type) {
        return NumericLayout.of(type).width();
    }

    public static boolean isSigned(DataType type) {
        return NumericLayout.of(type).signed();
    }

    /** Keeps the bits that the type has room for. */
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

    /** The nearest value of a float type. */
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

    /** For the operators of {@code ExpressionNode}, whose loops add the row and the type. */
    public static void requireFits(boolean fits) {
        if (!fits) {
            throw new ArithmeticException();
        }
    }
}
