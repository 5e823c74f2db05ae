package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/**
 * Reads and writes decimals as {@link BigDecimal}s. This is the slow path for Decimal128, which does not fit a long.
 */
public final class WideDecimals {
    private static final int WIDE = 16;

    private WideDecimals() {}

    /** Returns the narrowest of Decimal32, Decimal64 and Decimal128 that has room for this many digits. */
    public static DecimalType typeFor(int digits, int scale) {
        return new DecimalType(digits <= 9 ? 9 : digits <= 18 ? 18 : 38, scale);
    }

    public static boolean isWide(DataType type) {
        return type instanceof DecimalType decimal && decimal.width() > Long.BYTES;
    }

    /** Reads a value of any type that is stored as an integer or as a scaled integer. */
    public static BigDecimal read(Column column, int row, DataType type) {
        if (column instanceof LongColumn longs) {
            return type == UINT64
                    ? new BigDecimal(Long.toUnsignedString(longs.get(row)))
                    : BigDecimal.valueOf(longs.get(row), TypeTraits.scale(type));
        }
        BytesColumn wide = (BytesColumn) column;
        byte[] bigEndian = new byte[WIDE];
        for (int i = 0; i < WIDE; i++) {
            bigEndian[i] = wide.bytes()[wide.end(row) - 1 - i];
        }
        return new BigDecimal(new BigInteger(bigEndian), TypeTraits.scale(type));
    }

    /** Throws {@link ArithmeticException} if the value has too many digits on either side of the point. */
    public static void append(BigDecimal value, DecimalType type, Column into) {
        BigDecimal scaled = value.setScale(type.scale(), RoundingMode.UNNECESSARY);
        NumericValues.requireFits(scaled.precision() <= type.precision());
        BigInteger unscaled = scaled.unscaledValue();
        if (into instanceof BytesColumn wide) {
            int start = wide.beginValue(WIDE);
            LittleEndian.writeLong(wide.bytes(), start, unscaled.longValue());
            LittleEndian.writeLong(
                    wide.bytes(),
                    start + Long.BYTES,
                    unscaled.shiftRight(Long.SIZE).longValue());
            wide.endValue(start + WIDE);
        } else {
            ((LongColumn) into).append(unscaled.longValue());
        }
    }
}
