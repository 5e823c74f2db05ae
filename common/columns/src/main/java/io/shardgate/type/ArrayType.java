package io.shardgate.type;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import java.util.List;

/** {@code Array(element)}. Its values are held in a {@link ListColumn} with one child. */
public record ArrayType(DataType element) implements DataType {
    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitArray(this);
    }

    @Override
    public Column newColumn() {
        return new ListColumn(List.of(element.newColumn()));
    }

    @Override
    public List<DataType> children() {
        return List.of(element);
    }

    @Override
    public boolean canBeNullable() {
        return false;
    }

    @Override
    public String toString() {
        return "Array(" + element + ")";
    }
}
