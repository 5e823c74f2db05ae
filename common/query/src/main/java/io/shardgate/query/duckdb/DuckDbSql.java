package io.shardgate.query.duckdb;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Builds fragments of DuckDB SQL. Columns are named by position and strings are written in hexadecimal, so no text from
 * a user ever becomes part of a statement.
 */
public final class DuckDbSql {
    /** The name of the column that {@link #numbered} adds. */
    public static final String ROW_NUMBER = "place";

    public static final String IN_ORDER = " ORDER BY " + ROW_NUMBER;

    private DuckDbSql() {}

    public static String column(int position) {
        return "c" + position;
    }

    public static List<String> columns(int count) {
        return IntStream.range(0, count).mapToObj(DuckDbSql::column).toList();
    }

    /** Returns {@code SELECT values FROM from}, to which further clauses may be appended. */
    public static String select(List<String> values, String from) {
        StringJoiner items = new StringJoiner(", ").setEmptyValue("0 AS unused");
        for (int i = 0; i < values.size(); i++) {
            items.add(values.get(i) + " AS " + column(i));
        }
        return "SELECT " + items + " FROM " + from;
    }

    /** Adds a row number to a subquery, for steps that need the input's order, which DuckDB's threads would lose. */
    public static String numbered(String subquery) {
        return "(SELECT *, row_number() OVER () AS " + ROW_NUMBER + " FROM " + subquery + ")";
    }

    /**
     * Returns a FROM item that reads Parquet files with the same columns, renamed to {@code f0}, {@code f1} and so on.
     */
    public static String files(List<Path> paths, int columns) {
        return paths.stream()
                        .map(DuckDbSql::path)
                        .collect(joining(", ", "read_parquet([", "], hive_partitioning = false)"))
                + IntStream.range(0, columns).mapToObj(DuckDbSql::fileColumn).collect(joining(", ", " AS files(", ")"));
    }

    public static String fileColumn(int position) {
        return "f" + position;
    }

    public static String path(Path path) {
        return "'" + path.toAbsolutePath().normalize().toString().replace("'", "''") + "'";
    }

    /** Returns a list with the function applied to each element, or the list itself if the function changes nothing. */
    static String transform(String list, UnaryOperator<String> function) {
        // The body uses no other parameter, so it does no harm if this one hides that of an enclosing lambda.
        String element = "x";
        String result = function.apply(element);
        return result.equals(element) ? list : "list_transform(%s, lambda %s: %s)".formatted(list, element, result);
    }

    /** Returns a struct with the fields {@code e0}, {@code e1} and so on. */
    static String struct(int size, IntFunction<String> values) {
        return IntStream.range(0, size)
                .mapToObj(i -> "'e" + i + "': " + values.apply(i))
                .collect(joining(", ", "{", "}"));
    }

    static String element(String struct, int position) {
        return struct + "['e" + position + "']";
    }

    static String blob(byte[] bytes, int from, int to) {
        return "from_hex('" + HexFormat.of().formatHex(bytes, from, to) + "')";
    }
}
