package io.shardgate.type;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;

/** {@code FixedString(length)}. A {@link BytesColumn} holds each value as exactly {@code length} arbitrary bytes. */
public record FixedStringType(int length) implements DataType {
    private static final int MAX_LENGTH = 65_536;

    public FixedStringType {
        if (length < 1 || length > MAX_LENGTH) {
            throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception(
                    "A FixedString has 1 to " + MAX_LENGTH + " bytes, not " + length);
        }
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitFixedString(this);
    }

    @Override
    public Column newColumn() {
        return new BytesColumn(length);
    }

    @Override
    public String toString() {
        return "FixedString(" + length + ")";
    }
}
