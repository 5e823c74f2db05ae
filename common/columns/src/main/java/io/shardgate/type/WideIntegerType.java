package io.shardgate.type;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;

/** The integers that do not fit in a long. A {@link BytesColumn} holds each value in little-endian two's complement. */
public enum WideIntegerType implements DataType {
    INT128(16, true),
    UINT128(16, false),
    INT256(32, true),
    UINT256(32, false);

    private final int width;
    private final boolean signed;

    WideIntegerType(int width, boolean signed) {
        this.width = width;
        this.signed = signed;
    }

    /** The number of bytes in a value. */
    public int width() {
        return width;
    }

    public boolean isSigned() {
        return signed;
    }

    /** Returns the carry out of one word of a wide sum. The word {@code sum} may include a carry from the word below. */
    public static long carryOf(long a, long b, long sum) {
        return ((a & b) | ((a | b) & ~sum)) >>> (Long.SIZE - 1);
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitWideInteger(this);
    }

    @Override
    public Column newColumn() {
        return new BytesColumn(width);
    }

    @Override
    public String toString() {
        return (signed ? "Int" : "UInt") + Byte.SIZE * width;
    }
}
