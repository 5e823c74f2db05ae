package io.shardgate.collapse;

import static io.shardgate.type.WideIntegerType.carryOf;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.BitSet;

/**
 * A mutable copy of a numeric column, in which one row can be added to another. Integers and decimals are added with
 * one word more than their type has, so that an overflow of the type can be detected.
 */
final class ColumnSums {
    private final DataType type;
    private final Column column;
    private final Column values;
    private final BitSet nulls;
    private final boolean isFloat;
    private final boolean isSigned;

    // These numbers are in two's complement, with the least significant word first.
    private final long[] min;
    private final long[] max;
    private final long[] sum;

    ColumnSums(DataType declared, Column source) {
        type = declared.baseType();
        column = declared.newColumn();
        column.appendRange(source, 0, source.size());
        values = column instanceof NullableColumn nullable ? nullable.values() : column;
        nulls = column instanceof NullableColumn nullable ? nullable.nulls() : new BitSet(0);
        isFloat = type instanceof SimpleType simple && simple.isFloat();
        sum = new long[1 + (values instanceof BytesColumn wide ? wide.fixedWidth() / Long.BYTES : 1)];
        if (type instanceof DecimalType decimal) {
            BigInteger largest = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
            isSigned = true;
            min = wordsOf(largest.negate());
            max = wordsOf(largest);
        } else {
            isSigned = type instanceof WideIntegerType wide ? wide.isSigned() : ((SimpleType) type).isSignedInteger();
            int width = type instanceof WideIntegerType wide ? wide.width() : ((SimpleType) type).width();
            BigInteger end = BigInteger.ONE.shiftLeft(width * Byte.SIZE - (isSigned ? 1 : 0));
            min = wordsOf(isSigned ? end.negate() : BigInteger.ZERO);
            max = wordsOf(end.subtract(BigInteger.ONE));
        }
    }

    Column column() {
        return column;
    }

    /** Whether the sum of the two rows is within the type's range. */
    boolean fits(int into, int row) {
        if (isFloat || type == SimpleType.BOOL || nulls.get(into) || nulls.get(row)) {
            return true;
        }
        computeSum(into, row);
        return compareSumWith(min) >= 0 && compareSumWith(max) <= 0;
    }

    /** Adds {@code row} to {@code into}. NULL adds nothing, and a sum is NULL only if all its terms are. */
    void add(int into, int row) {
        if (nulls.get(row)) {
            return;
        }
        if (nulls.get(into)) {
            nulls.clear(into);
            for (int i = 0; i < sum.length - 1; i++) {
                sum[i] = word(row, i);
            }
        } else if (type == SimpleType.BOOL) {
            sum[0] = word(into, 0) | word(row, 0);
        } else if (isFloat) {
            double total = ((LongColumn) values).getDouble(into) + ((LongColumn) values).getDouble(row);
            sum[0] = Double.doubleToLongBits(type == SimpleType.FLOAT32 ? (float) total : total);
        } else {
            computeSum(into, row);
        }
        storeSum(into);
    }

    /** As in ClickHouse, the zero of a Nullable column is NULL. */
    boolean isZero(int row) {
        if (column instanceof NullableColumn) {
            return nulls.get(row);
        }
        long bits = 0;
        for (int i = 0; i < sum.length - 1; i++) {
            bits |= word(row, i);
        }
        return isFloat ? Double.longBitsToDouble(bits) == 0 : bits == 0;
    }

    private void computeSum(int one, int other) {
        long carry = 0;
        long a = 0;
        long b = 0;
        for (int i = 0; i < sum.length - 1; i++) {
            a = word(one, i);
            b = word(other, i);
            sum[i] = a + b + carry;
            carry = carryOf(a, b, sum[i]);
        }
        sum[sum.length - 1] = carry + (isSigned ? (a >> (Long.SIZE - 1)) + (b >> (Long.SIZE - 1)) : 0);
    }

    private int compareSumWith(long[] bound) {
        int order = Long.compare(sum[sum.length - 1], bound[sum.length - 1]);
        for (int i = sum.length - 2; i >= 0 && order == 0; i--) {
            order = Long.compareUnsigned(sum[i], bound[i]);
        }
        return order;
    }

    private long word(int row, int index) {
        return values instanceof BytesColumn wide
                ? LittleEndian.readLong(wide.bytes(), wide.start(row) + index * Long.BYTES)
                : ((LongColumn) values).get(row);
    }

    private void storeSum(int row) {
        if (values instanceof BytesColumn wide) {
            for (int i = 0; i < sum.length - 1; i++) {
                LittleEndian.writeLong(wide.bytes(), wide.start(row) + i * Long.BYTES, sum[i]);
            }
        } else {
            ((LongColumn) values).values()[row] = sum[0];
        }
    }

    private long[] wordsOf(BigInteger value) {
        long[] words = new long[sum.length];
        Arrays.setAll(words, i -> value.shiftRight(i * Long.SIZE).longValue());
        return words;
    }
}
