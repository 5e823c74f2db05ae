package io.shardgate.data;

import java.util.List;

public record ArrayType(DataType element) implements DataType {
    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitArray(this);
    }

    @Override
    public Column newColumn() {
        return new NestedColumn(List.of(element.newColumn()));
    }

    @Override
    public String toString() {
        return "Array(" + element + ")";
    }
}
