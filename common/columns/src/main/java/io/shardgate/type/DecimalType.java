package io.shardgate.type;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;

/**
 * {@code Decimal(precision, scale)}. The unscaled value is held in a {@link LongColumn} if the precision is at most 18,
 * and otherwise as 16 little-endian bytes in a {@link BytesColumn}.
 */
public record DecimalType(int precision, int scale) implements DataType {
    public DecimalType {
        if (precision < 1 || precision > 38 || scale < 0 || scale > precision) {
            throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception(
                    "A Decimal has 1 to 38 digits and a scale within them, not (" + precision + ", " + scale + ")");
        }
    }

    /** The number of bytes that a value takes in ClickHouse's binary formats. */
    public int width() {
        return precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitDecimal(this);
    }

    @Override
    public Column newColumn() {
        return width() == 16 ? new BytesColumn(16) : new LongColumn();
    }

    @Override
    public String toString() {
        return "Decimal(" + precision + ", " + scale + ")";
    }
}
