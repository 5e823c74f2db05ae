package io.shardgate.format;

import io.shardgate.error.ShardgateException;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;

/** Parses the type names in a header, and compares them with the types of the table's columns. */
public final class HeaderTypes {
    private HeaderTypes() {}

    /** Parses a declared type. Clients usually repeat the column's own type, {@code likely}, which needs no parsing. */
    public static DataType parse(String declared, DataType likely) {
        return declared.equals(likely.toString()) ? likely : SqlParser.type(declared);
    }

    static boolean describes(String declared, DataType type) {
        try {
            return holdSameValues(parse(declared, type), type);
        } catch (ShardgateException notAType) {
            return false;
        }
    }

    /** Returns whether the types are equal when LowCardinality is ignored at every level. */
    public static boolean holdSameValues(DataType a, DataType b) {
        if (a instanceof ArrayType left && b instanceof ArrayType right) {
            return holdSameValues(left.element(), right.element());
        } else if (a instanceof MapType left && b instanceof MapType right) {
            return holdSameValues(left.key(), right.key()) && holdSameValues(left.value(), right.value());
        }
        return a.withoutLowCardinality().equals(b.withoutLowCardinality());
    }
}
