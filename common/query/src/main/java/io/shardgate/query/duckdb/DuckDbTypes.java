package io.shardgate.query.duckdb;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.JsonType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How values are represented inside DuckDB, which is as Shardgate's columns hold them. Times, enums and Bool are
 * numbers. Strings, UUIDs, JSON, states and the numbers that are too wide for DuckDB are BLOBs. A map is a list of
 * entries, and a tuple a struct with the fields {@code e0}, {@code e1} and so on. DuckDB's own rules for time zones and
 * text thus never affect a result.
 */
public final class DuckDbTypes {
    private static final int MAX_DECIMAL_DIGITS = 38;

    /** DuckDB's time to read a column doubles with each level of arrays or maps, and it cannot be cancelled meanwhile. */
    private static final int MAX_LIST_DEPTH = 12;

    private DuckDbTypes() {}

    /**
     * Whether DuckDB reads the type from a part exactly and in good time. It rounds a decimal of more than 38 digits to a
     * double.
     */
    public static boolean canReadFromPart(DataType type) {
        return type.leaves().noneMatch(DuckDbTypes::isDecimal256) && listDepth(type) <= MAX_LIST_DEPTH;
    }

    /** Refuses a type that DuckDB would take too long to read from a spool file. */
    public static void checkDepth(DataType type) {
        if (listDepth(type) > MAX_LIST_DEPTH) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("A query that sorts, groups or joins cannot use more than "
                    + MAX_LIST_DEPTH + " nested arrays or maps, as in " + type
                    + ". Select the column in a query of its own, or flatten it");
        }
    }

    /** Whether parts may differ in how DuckDB sees the type, because some hold bytes in it that are not UTF-8. */
    public static boolean variesByPart(DataType type) {
        return type.leaves().anyMatch(leaf -> leaf == SimpleType.STRING || leaf instanceof JsonType);
    }

    static boolean isDecimal256(DataType type) {
        return type instanceof DecimalType decimal && decimal.precision() > MAX_DECIMAL_DIGITS;
    }

    private static int listDepth(DataType type) {
        int own = type instanceof ArrayType || type instanceof MapType ? 1 : 0;
        return own
                + type.children().stream()
                        .mapToInt(DuckDbTypes::listDepth)
                        .max()
                        .orElse(0);
    }

    /** Returns SQL that converts a value which DuckDB has read from a part to this representation. */
    public static String fromPart(String value, DataType type) {
        return DuckDbTypeMapping.of(type).fromPart().apply(value);
    }

    /** Returns whether {@code <} and {@code >} on this type may be left to DuckDB. */
    static boolean supportsRanges(DataType type) {
        return DuckDbTypeMapping.of(type).supportsRanges();
    }

    /**
     * Returns the single value of a column as a SQL literal. It must be NULL if it is Nullable, and empty if it is a list.
     */
    public static String literal(Column column, DataType type) {
        return type.isNullable() ? "NULL" : DuckDbTypeMapping.of(type).literal().apply(column);
    }

    /** Returns SQL that replaces a NULL with the type's default, unless the type is Nullable. */
    public static String orDefault(String value, DataType type) {
        return type.isNullable() ? value : "coalesce(" + value + ", " + defaultOf(type) + ")";
    }

    private static String defaultOf(DataType type) {
        Column column = type.newColumn();
        type.appendDefault(column);
        return literal(column, type);
    }

    /** Returns SQL that sorts as ClickHouse sorts the value by default. It is the value itself if that will do. */
    public static String sortKey(String value, DataType type) {
        return sortKey(value, type, true);
    }

    /**
     * Returns SQL that sorts as ClickHouse sorts the value.
     *
     * @param nullsAreLargest whether the NULLs and NaNs within arrays, maps and tuples are larger than other elements, as
     *     they always are for DuckDB. Those at the top level are left to the caller.
     */
    public static String sortKey(String value, DataType type, boolean nullsAreLargest) {
        if (type instanceof ArrayType array) {
            return DuckDbSql.transform(value, element -> elementKey(element, array.element(), nullsAreLargest));
        }
        if (type instanceof MapType) {
            return DuckDbSql.transform(
                    value,
                    entry -> structKey(entry, List.of(entry + "['key']", entry + "['value']"), type, nullsAreLargest));
        }
        if (type instanceof TupleType tuple) {
            List<String> elements = IntStream.range(0, tuple.elements().size())
                    .mapToObj(i -> DuckDbSql.element(value, i))
                    .toList();
            return structKey(value, elements, type, nullsAreLargest);
        }
        return DuckDbTypeMapping.of(type).sortKey().apply(value);
    }

    private static String structKey(String struct, List<String> elements, DataType type, boolean nullsAreLargest) {
        List<String> keys = IntStream.range(0, elements.size())
                .mapToObj(i -> elementKey(elements.get(i), type.children().get(i), nullsAreLargest))
                .toList();
        return keys.equals(elements) ? struct : DuckDbSql.struct(keys.size(), keys::get);
    }

    private static String elementKey(String element, DataType type, boolean nullsAreLargest) {
        List<String> terms = new ArrayList<>();
        if (!nullsAreLargest && type.isNullable()) {
            terms.add(element + " IS NOT NULL");
        }
        if (!nullsAreLargest && QueryTypes.isFloat(type)) {
            terms.add("NOT isnan(" + element + ")");
        }
        terms.add(sortKey(element, type, nullsAreLargest));
        return terms.size() == 1 ? terms.get(0) : DuckDbSql.struct(terms.size(), terms::get);
    }
}
