package io.shardgate.type;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.error.ErrorCode;
import java.util.List;

/**
 * {@code Map(key, value)}. Its values are held in a {@link ListColumn} whose two children are the keys and the values.
 */
public record MapType(DataType key, DataType value) implements DataType {
    public MapType {
        if (key.isNullable() || !key.canBeNullable() || key instanceof JsonType) {
            throw ErrorCode.BAD_ARGUMENTS.exception(key + " cannot be a Map's key");
        }
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitMap(this);
    }

    @Override
    public Column newColumn() {
        return new ListColumn(List.of(key.newColumn(), value.newColumn()));
    }

    @Override
    public List<DataType> children() {
        return List.of(key, value);
    }

    @Override
    public boolean canBeNullable() {
        return false;
    }

    @Override
    public String toString() {
        return "Map(" + key + ", " + value + ")";
    }
}
