package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Reads and writes numbers as {@link BigDecimal}s. This is the slow path for the rarer operations on wide numbers. */
public final class WideDecimals {
    private WideDecimals() {}

    /** Returns the narrowest of Decimal32 to Decimal256 that has room for this many digits, or else the widest. */
    public static DecimalType typeFor(int digits, int scale) {
        return new DecimalType(digits <= 9 ? 9 : digits <= 18 ? 18 : digits <= 38 ? 38 : 76, scale);
    }

    /** Reads a value of any type that is stored as an integer or as a scaled integer. */
    public static BigDecimal read(Column column, int row, DataType type) {
        if (column instanceof LongColumn longs) {
            return type == UINT64
                    ? new BigDecimal(Long.toUnsignedString(longs.get(row)))
                    : BigDecimal.valueOf(longs.get(row), TypeTraits.scale(type));
        }
        BytesColumn wide = (BytesColumn) column;
        byte[] bigEndian = new byte[wide.length(row)];
        for (int i = 0; i < bigEndian.length; i++) {
            bigEndian[i] = wide.bytes()[wide.end(row) - 1 - i];
        }
        return new BigDecimal(
                NumericValues.isSigned(type) ? new BigInteger(bigEndian) : new BigInteger(1, bigEndian),
                TypeTraits.scale(type));
    }

    /**
     * Appends a value to a column of decimals or wide integers. Throws {@link ArithmeticException} if it has too many
     * digits on either side of the point.
     */
    public static void append(BigDecimal value, DataType type, Column into) {
        BigDecimal scaled = value.setScale(TypeTraits.scale(type), RoundingMode.UNNECESSARY);
        WideNumber unscaled = new WideNumber().set(scaled.unscaledValue());
        NumericValues.requireFits(
                type instanceof DecimalType decimal
                        ? scaled.precision() <= decimal.precision()
                        : unscaled.fits(NumericValues.width(type), NumericValues.isSigned(type)));
        unscaled.appendTo(into);
    }
}
