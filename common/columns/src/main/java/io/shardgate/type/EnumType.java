package io.shardgate.type;

import static java.util.stream.Collectors.joining;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/** {@code Enum8} (width 1) or {@code Enum16} (width 2). A {@link LongColumn} holds the elements' numbers. */
public record EnumType(int width, SortedMap<Integer, String> names) implements DataType {
    public EnumType {
        int limit = 1 << (8 * width - 1);
        if (names.isEmpty() || names.firstKey() < -limit || names.lastKey() >= limit) {
            throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception(
                    "Enum" + 8 * width + " needs at least one element, numbered from " + -limit + " to " + (limit - 1));
        }
        names = Collections.unmodifiableSortedMap(new TreeMap<>(names));
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitEnum(this);
    }

    @Override
    public Column newColumn() {
        return new LongColumn();
    }

    @Override
    public void appendDefault(Column column) {
        ((LongColumn) column).append(names.firstKey());
    }

    @Override
    public String toString() {
        return names.entrySet().stream()
                .map(entry ->
                        "'" + entry.getValue().replace("\\", "\\\\").replace("'", "\\'") + "' = " + entry.getKey())
                .collect(joining(", ", "Enum" + 8 * width + "(", ")"));
    }
}
