package io.shardgate.format;

import io.shardgate.error.ErrorCode;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.JsonType;
import java.util.List;

/** Checks the columns of an insert whose format has one value in each row. */
public final class SingleColumn {
    private SingleColumn() {}

    /** Returns the type of the only column, and refuses any other columns with the given code. */
    public static DataType typeOf(List<Field> fields, String format, DataType wanted, ErrorCode code) {
        if (fields.size() != 1) {
            throw code.exception("The format " + format + " fills one column of the type " + wanted
                    + ", and this insert has " + fields.size()
                    + " columns. Name the column, as in INSERT INTO t (raw), or make the others MATERIALIZED");
        }
        Field only = fields.get(0);
        DataType base = only.type().baseType();
        if (wanted instanceof JsonType ? !(base instanceof JsonType) : !base.equals(wanted)) {
            throw code.exception("The format " + format + " fills a column of the type " + wanted + ", and "
                            + only.name() + " is " + only.type())
                    .withDetail("column", only.name());
        }
        return only.type();
    }
}
