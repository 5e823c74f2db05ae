package io.shardgate.gateway.clickhouse.client;

import java.util.List;
import java.util.Map;

/**
 * One row of a query's result.
 *
 * @param values by column name: strings, numbers, booleans and lists of them. A NULL is left out.
 */
public record Row(Map<String, ?> values) {
    /** Whether the result has this column, and its value is not NULL. */
    public boolean has(String column) {
        return values.containsKey(column);
    }

    public String text(String column) {
        return value(column).toString();
    }

    /** An integer's value. Servers differ in whether they quote those of 64 bits. */
    public long number(String column) {
        return Long.parseLong(text(column));
    }

    /** The value of a {@code Bool}, or of a {@code UInt8} that stands for one. */
    public boolean flag(String column) {
        return value(column) instanceof Boolean flag ? flag : number(column) != 0;
    }

    public List<String> texts(String column) {
        return ((List<?>) value(column)).stream().map(String::valueOf).toList();
    }

    private Object value(String column) {
        Object value = values.get(column);
        if (value == null) {
            throw new IllegalArgumentException("The row has no value for " + column + ", only for " + values.keySet());
        }
        return value;
    }
}
