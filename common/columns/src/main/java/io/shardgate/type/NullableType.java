package io.shardgate.type;

import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;

/** {@code Nullable(inner)}. Its values are held in a {@link NullableColumn}. */
public record NullableType(DataType inner) implements DataType {
    public NullableType {
        if (!inner.baseType().equals(inner) || !inner.canBeNullable()) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(inner + " cannot be inside Nullable");
        }
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitNullable(this);
    }

    @Override
    public Column newColumn() {
        return new NullableColumn(inner.newColumn());
    }

    @Override
    public DataType baseType() {
        return inner;
    }

    @Override
    public String toString() {
        return "Nullable(" + inner + ")";
    }
}
