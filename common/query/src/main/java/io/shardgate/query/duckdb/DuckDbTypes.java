package io.shardgate.query.duckdb;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.type.DataType;

/**
 * How DuckDB carries our values: as columns hold them. Times, enums and Bool are numbers, strings and UUIDs are BLOBs,
 * and a map is a list of entries. DuckDB's own ideas of time zones and text so never touch a result.
 */
public final class DuckDbTypes {
    private DuckDbTypes() {}

    /** Returns SQL that converts a value which DuckDB has read from a part to this representation. */
    public static String fromPart(String value, DataType type) {
        return DuckDbTypeMapping.of(type).fromPart().apply(value);
    }

    /** Returns whether {@code <} and {@code >} on this type may be left to DuckDB. */
    static boolean supportsRanges(DataType type) {
        return DuckDbTypeMapping.of(type).supportsRanges();
    }

    /** The only value of a column that is not Nullable, nested or of floats. */
    static String literal(Column column, DataType type) {
        return DuckDbTypeMapping.of(type).literal().apply(column);
    }

    /** The value, or its type's default where DuckDB gives NULL and the type has none. */
    public static String orDefault(String value, DataType type) {
        return type.isNullable() ? value : "coalesce(" + value + ", " + defaultOf(type) + ")";
    }

    private static String defaultOf(DataType type) {
        Column column = type.newColumn();
        type.appendDefault(column);
        return column instanceof ListColumn ? "[]" : literal(column, type.baseType());
    }

    /** What sorts as ClickHouse sorts the value. It takes a UUID's second half first. */
    public static String sortKey(String value, DataType type) {
        return DuckDbTypeMapping.of(type).sortKey().apply(value);
    }
}
