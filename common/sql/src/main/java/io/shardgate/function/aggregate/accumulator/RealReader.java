package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;

/** Reads the values of a numeric column as doubles. */
@FunctionalInterface
public interface RealReader {
    double read(Column column, int row);

    /** Reads each number's value. */
    static RealReader of(DataType type) {
        RealReader unscaled = unscaled(type);
        double divisor = Double.parseDouble("1e" + TypeTraits.scale(type));
        return divisor == 1 ? unscaled : (column, row) -> unscaled.read(column, row) / divisor;
    }

    /** Reads what is stored: a decimal without its point, and a date or a time as its days or ticks. */
    static RealReader unscaled(DataType type) {
        if (TypeTraits.isFloat(type)) {
            return (column, row) -> ((LongColumn) column).getDouble(row);
        }
        if (type == SimpleType.UINT64) {
            return (column, row) -> NumericValues.unsignedToDouble(((LongColumn) column).get(row));
        }
        boolean isSigned = !(type instanceof WideIntegerType wide) || wide.isSigned();
        return (column, row) -> column instanceof BytesColumn wide
                ? ofWords(wide, row, isSigned)
                : (double) ((LongColumn) column).get(row);
    }

    private static double ofWords(BytesColumn wide, int row, boolean isSigned) {
        // A negative number is read as its complement, which is one less than its magnitude.
        long sign = isSigned && wide.bytes()[wide.end(row) - 1] < 0 ? -1 : 0;
        double value = 0;
        for (int at = wide.end(row) - Long.BYTES; at >= wide.start(row); at -= Long.BYTES) {
            value = value * 0x1p64 + NumericValues.unsignedToDouble(LittleEndian.readLong(wide.bytes(), at) ^ sign);
        }
        return sign == 0 ? value : -(value + 1);
    }
}
