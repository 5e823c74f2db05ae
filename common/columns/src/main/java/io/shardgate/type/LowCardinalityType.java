package io.shardgate.type;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;

/**
 * {@code LowCardinality(inner)}. In memory its values are held exactly as the inner type's; only files and wire formats
 * encode them with a dictionary.
 */
public record LowCardinalityType(DataType inner) implements DataType {
    public LowCardinalityType {
        if (inner instanceof LowCardinalityType || !inner.canBeNullable() || inner.baseType() instanceof JsonType) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(inner + " cannot be inside LowCardinality");
        }
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitLowCardinality(this);
    }

    @Override
    public Column newColumn() {
        return inner.newColumn();
    }

    @Override
    public void appendDefault(Column column) {
        inner.appendDefault(column);
    }

    @Override
    public DataType withoutLowCardinality() {
        return inner;
    }

    @Override
    public DataType baseType() {
        return inner.baseType();
    }

    @Override
    public String toString() {
        return "LowCardinality(" + inner + ")";
    }
}
