package io.shardgate.function;

import io.shardgate.data.Column;
import io.shardgate.data.DataType;

/**
 * The conversions of an insert. A value that does not fit its new type is refused, with the details {@code row} (from 1)
 * and {@code value}. Only what text would also lose is lost: a float's last digits, and the finer
 * part of a time or a decimal.
 */
public final class Casts {
    private Casts() {}

    /** The result may be the column itself. */
    public static Column cast(Column column, DataType from, DataType to) {
        return Conversion.INSERT.between(from, to).apply(column);
    }

    /** Throws if no value of the one type could become the other. */
    public static void check(DataType from, DataType to) {
        Conversion.INSERT.between(from, to);
    }
}
