package io.shardgate.type;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;

/** The unscaled value: in a {@link LongColumn} up to 18 digits, else as 16 little-endian bytes in a {@link BytesColumn}. */
public record DecimalType(int precision, int scale) implements DataType {
    public DecimalType {
        if (precision < 1 || precision > 38 || scale < 0 || scale > precision) {
            throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception(
                    "A Decimal has 1 to 38 digits and a scale within them, not (" + precision + ", " + scale + ")");
        }
    }

    /** Bytes of a value in ClickHouse's binary formats. */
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
