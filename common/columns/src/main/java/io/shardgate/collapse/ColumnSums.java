package io.shardgate.collapse;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.SimpleType;
import java.math.BigInteger;
import java.util.BitSet;

/**
 * A mutable copy of a numeric column, in which one row can be added to another. Integers and decimals are added in 128
 * bits, so that an overflow of the column's type can be detected.
 */
final class ColumnSums {
    private final DataType type;
    private final Column column;
    private final Column values;
    private final BitSet nulls;
    private final boolean isFloat;
    private final Bound min;
    private final Bound max;
    private long low;
    private long high;

    private record Bound(long high, long low) {
        Bound(BigInteger value) {
            this(value.shiftRight(Long.SIZE).longValue(), value.longValue());
        }

        int compareWith(long otherHigh, long otherLow) {
            return high != otherHigh ? Long.compare(high, otherHigh) : Long.compareUnsigned(low, otherLow);
        }
    }

    ColumnSums(DataType declared, Column source) {
        type = declared.baseType();
        column = declared.newColumn();
        column.appendRange(source, 0, source.size());
        values = column instanceof NullableColumn nullable ? nullable.values() : column;
        nulls = column instanceof NullableColumn nullable ? nullable.nulls() : new BitSet(0);
        isFloat = type instanceof SimpleType simple && simple.isFloat();
        if (type instanceof SimpleType simple) {
            BigInteger end = BigInteger.ONE.shiftLeft(simple.width() * Byte.SIZE - (simple.isSignedInteger() ? 1 : 0));
            min = new Bound(simple.isSignedInteger() ? end.negate() : BigInteger.ZERO);
            max = new Bound(end.subtract(BigInteger.ONE));
        } else {
            BigInteger largest =
                    BigInteger.TEN.pow(((DecimalType) type).precision()).subtract(BigInteger.ONE);
            min = new Bound(largest.negate());
            max = new Bound(largest);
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
        // If two numbers of 38 digits overflow 128 bits, the wrapped sum is also out of range, so this check holds.
        sum(into, row);
        return min.compareWith(high, low) <= 0 && max.compareWith(high, low) >= 0;
    }

    /** Adds {@code row} to {@code into}. NULL adds nothing, and a sum is NULL only if all its terms are. */
    void add(int into, int row) {
        if (nulls.get(row)) {
            return;
        }
        if (nulls.get(into)) {
            nulls.clear(into);
            set(into, lowOf(row), highOf(row));
        } else if (type == SimpleType.BOOL) {
            set(into, lowOf(into) | lowOf(row), 0);
        } else if (isFloat) {
            double sum = ((LongColumn) values).getDouble(into) + ((LongColumn) values).getDouble(row);
            set(into, Double.doubleToLongBits(type == SimpleType.FLOAT32 ? (float) sum : sum), 0);
        } else {
            sum(into, row);
            set(into, low, high);
        }
    }

    /** As in ClickHouse, the zero of a Nullable column is NULL. */
    boolean isZero(int row) {
        if (column instanceof NullableColumn) {
            return nulls.get(row);
        }
        return isFloat ? ((LongColumn) values).getDouble(row) == 0 : lowOf(row) == 0 && highOf(row) == 0;
    }

    private void sum(int one, int other) {
        low = lowOf(one) + lowOf(other);
        high = highOf(one) + highOf(other) + (Long.compareUnsigned(low, lowOf(one)) < 0 ? 1 : 0);
    }

    private long lowOf(int row) {
        return values instanceof BytesColumn wide ? SortKeys.word(wide, row, 0) : ((LongColumn) values).get(row);
    }

    private long highOf(int row) {
        if (values instanceof BytesColumn wide) {
            return SortKeys.word(wide, row, 1);
        }
        return type == SimpleType.UINT64 ? 0 : lowOf(row) >> (Long.SIZE - 1);
    }

    private void set(int row, long newLow, long newHigh) {
        if (values instanceof BytesColumn wide) {
            LittleEndian.writeLong(wide.bytes(), wide.start(row), newLow);
            LittleEndian.writeLong(wide.bytes(), wide.start(row) + Long.BYTES, newHigh);
        } else {
            ((LongColumn) values).values()[row] = newLow;
        }
    }
}
