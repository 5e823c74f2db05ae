package io.shardgate.type;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;

/**
 * {@code Decimal(precision, scale)}. The unscaled value is held in a {@link LongColumn} if the precision is at most 18,
 * and otherwise as 16 or 32 little-endian bytes in a {@link BytesColumn}.
 */
public record DecimalType(int precision, int scale) implements DataType {
    public DecimalType {
        if (precision < 1 || precision > 76 || scale < 0 || scale > precision) {
            throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception(
                    "A Decimal has 1 to 76 digits and a scale within them, not (" + precision + ", " + scale + ")");
        }
    }

    /** The number of bytes that a value takes in ClickHouse's binary formats. */
    public int width() {
        return precision <= 9 ? 4 : precision <= 18 ? 8 : precision <= 38 ? 16 : 32;
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitDecimal(this);
    }

    @Override
    public Column newColumn() {
        return width() > Long.BYTES ? new BytesColumn(width()) : new LongColumn();
    }

    @Override
    public String toString() {
        return "Decimal(" + precision + ", " + scale + ")";
    }
}
