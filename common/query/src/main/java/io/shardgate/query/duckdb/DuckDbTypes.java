package io.shardgate.query.duckdb;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.type.DataType;

/**
 * How values are represented inside DuckDB, which is as Shardgate's columns hold them. Times, enums and Bool are
 * numbers, strings and UUIDs are BLOBs, and a map is a list of entries. DuckDB's own rules for time zones and text thus
 * never affect a result.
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

    /**
     * Returns the single value of a column as a SQL literal. The type must not be Nullable, an Array, a Map or a float.
     */
    static String literal(Column column, DataType type) {
        return DuckDbTypeMapping.of(type).literal().apply(column);
    }

    /** Returns SQL that replaces a NULL with the type's default, unless the type is Nullable. */
    public static String orDefault(String value, DataType type) {
        return type.isNullable() ? value : "coalesce(" + value + ", " + defaultOf(type) + ")";
    }

    private static String defaultOf(DataType type) {
        Column column = type.newColumn();
        type.appendDefault(column);
        return column instanceof ListColumn ? "[]" : literal(column, type.baseType());
    }

    /** Returns SQL that sorts as ClickHouse sorts the value. ClickHouse compares a UUID's second half first. */
    public static String sortKey(String value, DataType type) {
        return DuckDbTypeMapping.of(type).sortKey().apply(value);
    }
}
