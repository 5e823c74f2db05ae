package io.shardgate.type;

import static java.util.stream.Collectors.joining;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import java.util.List;

/**
 * {@code AggregateFunction(function, arguments)}. A {@link BytesColumn} holds each state in Shardgate's own form, which
 * is not ClickHouse's. A value without bytes is the state that has seen no rows.
 *
 * @param function the aggregate's name with its parameters, such as {@code quantile(0.9)}
 */
public record AggregateFunctionType(String function, List<DataType> arguments) implements DataType {
    public AggregateFunctionType {
        arguments = List.copyOf(arguments);
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitAggregateFunction(this);
    }

    @Override
    public Column newColumn() {
        return new BytesColumn(0);
    }

    @Override
    public boolean canBeNullable() {
        return false;
    }

    @Override
    public String toString() {
        return arguments.stream().map(type -> ", " + type).collect(joining("", "AggregateFunction(" + function, ")"));
    }
}
