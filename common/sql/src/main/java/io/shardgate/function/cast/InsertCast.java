package io.shardgate.function.cast;

import io.shardgate.column.Column;
import io.shardgate.type.DataType;

/**
 * The conversions of an insert. A value that does not fit its new type is refused, with the details {@code row} (from 1)
 * and {@code value}. Only what text would also lose is lost: a float's last digits, and the finer
 * part of a time or a decimal.
 */
public final class InsertCast {
    private InsertCast() {}

    /** The result may be the column itself. */
    public static Column cast(Column column, DataType from, DataType to) {
        return CastMode.INSERT.converter(from, to).apply(column);
    }

    /** Throws if no value of the one type could become the other. */
    public static void checkPossible(DataType from, DataType to) {
        CastMode.INSERT.converter(from, to);
    }
}
