package io.shardgate.function.cast;

import io.shardgate.column.Column;
import io.shardgate.type.DataType;

/**
 * Converts a column to the type of the table's column, as an insert does. Unlike {@code CAST}, it refuses a value that
 * does not fit, with the error details {@code row} (from 1) and {@code value}. It drops only what parsing the value
 * from text would also drop: a float's last digits, and the finer part of a time or a decimal.
 */
public final class InsertCast {
    private InsertCast() {}

    /** May return the given column itself, so the caller must not change the result. */
    public static Column cast(Column column, DataType from, DataType to) {
        return CastMode.INSERT.converter(from, to).apply(column);
    }

    /** Throws if no value of the type {@code from} can be converted to the type {@code to}. */
    public static void checkPossible(DataType from, DataType to) {
        CastMode.INSERT.converter(from, to);
    }
}
