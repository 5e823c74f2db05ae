package io.shardgate.data;

import io.shardgate.error.ErrorCode;

public record NullableType(DataType inner) implements DataType {
    public NullableType {
        if (!inner.base().equals(inner) || inner instanceof ArrayType || inner instanceof MapType) {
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
    public DataType base() {
        return inner;
    }

    @Override
    public String toString() {
        return "Nullable(" + inner + ")";
    }
}
