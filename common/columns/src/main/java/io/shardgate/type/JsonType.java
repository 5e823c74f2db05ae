package io.shardgate.type;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;

/**
 * {@code JSON}. A {@link BytesColumn} holds each value as the text of one object.
 *
 * @param parameters what stands between the type's parentheses, or nothing
 */
public record JsonType(String parameters) implements DataType {
    private static final byte[] EMPTY_OBJECT = {'{', '}'};

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitJson(this);
    }

    @Override
    public Column newColumn() {
        return new BytesColumn(0);
    }

    @Override
    public void appendDefault(Column column) {
        ((BytesColumn) column).append(EMPTY_OBJECT, 0, EMPTY_OBJECT.length);
    }

    @Override
    public String toString() {
        return parameters.isEmpty() ? "JSON" : "JSON(" + parameters + ")";
    }
}
