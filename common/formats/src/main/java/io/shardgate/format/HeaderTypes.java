package io.shardgate.format;

import io.shardgate.error.ShardgateException;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.stream.IntStream;

/** Parses the type names in a header, and compares them with the types of the table's columns. */
public final class HeaderTypes {
    private HeaderTypes() {}

    /** Parses a declared type. Clients usually repeat the column's own type, {@code likely}, which needs no parsing. */
    public static DataType parse(String declared, DataType likely) {
        return declared.equals(likely.toString()) ? likely : SqlParser.type(declared);
    }

    /** Returns whether the text is the type's name as ClickHouse writes it in a header. An alias does not count. */
    public static boolean spells(String text, DataType type) {
        return text.equals(type.toString())
                || ((text.startsWith("SimpleAggregateFunction(") || text.contains("DateTime"))
                        && describes(text, type));
    }

    static boolean describes(String declared, DataType type) {
        try {
            return holdSameValues(parse(declared, type), type);
        } catch (ShardgateException notAType) {
            return false;
        }
    }

    /** Returns whether the types are equal when LowCardinality is ignored at every level, as is a zone that only {@code b} declares. */
    public static boolean holdSameValues(DataType a, DataType b) {
        List<DataType> left = a.children();
        List<DataType> right = b.children();
        if (left.isEmpty()) {
            return a.withoutLowCardinality().equals(b.withoutLowCardinality()) || lacksOnlyZone(a, b);
        }
        boolean haveSameShape = (a instanceof TupleType one && b instanceof TupleType other)
                ? one.names().equals(other.names()) && left.size() == right.size()
                : a.getClass() == b.getClass();
        return haveSameShape
                && IntStream.range(0, left.size()).allMatch(i -> holdSameValues(left.get(i), right.get(i)));
    }

    private static boolean lacksOnlyZone(DataType declared, DataType own) {
        DataType zoneless = own.baseType() instanceof DateTime64Type fine
                ? new DateTime64Type(fine.precision(), null)
                : own.baseType() instanceof DateTimeType ? DateTimeType.UTC : own.baseType();
        return declared.isNullable() == own.isNullable() && declared.baseType().equals(zoneless);
    }
}
