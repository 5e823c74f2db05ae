package io.shardgate.function.cast;

import io.shardgate.column.Column;
import io.shardgate.type.DataType;
import java.util.function.UnaryOperator;

/** The three kinds of cast, which differ in what happens to a value that the target type cannot hold. */
public enum CastMode {
    /** Refuses the value. */
    EXACT,

    /** Refuses the value, but truncates a decimal to the target's scale, as an insert does when it parses text. */
    INSERT,

    /** Follows ClickHouse's CAST: wraps an integer, truncates a fraction, and refuses any other such value. */
    EXPLICIT;

    /** Returns the operator that casts a column. Throws if no value of the one type can be cast to the other. */
    public UnaryOperator<Column> converter(DataType from, DataType to) {
        return ConverterFactory.create(this, from, to);
    }
}
