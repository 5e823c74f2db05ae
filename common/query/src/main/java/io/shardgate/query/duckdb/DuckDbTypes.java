package io.shardgate.query.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.UUID;

/**
 * How DuckDB carries our values: as columns hold them. Times, enums and Bool are numbers, strings and UUIDs are BLOBs,
 * and a map is a list of entries. DuckDB's own ideas of time zones and text so never touch a result.
 */
public final class DuckDbTypes {
    private DuckDbTypes() {}

    /** Converts what DuckDB reads from a part. */
    public static String fromPart(String value, DataType declared) {
        DataType type = declared.baseType();
        String element = "e" + value.length();
        if (type instanceof ArrayType array) {
            return "list_transform(%s, lambda %s: %s)".formatted(value, element, fromPart(element, array.element()));
        }
        if (type instanceof MapType map) {
            return "list_transform(map_entries(%s), lambda %s: {'key': %s, 'value': %s})"
                    .formatted(
                            value,
                            element,
                            fromPart(element + "['key']", map.key()),
                            fromPart(element + "['value']", map.value()));
        }
        if (type instanceof DateTimeType) {
            return ticks(value, 0);
        }
        if (type instanceof DateTime64Type time) {
            return ticks(value, time.precision());
        }
        if (type instanceof EnumType enumeration) {
            return enumeration.names().entrySet().stream()
                    .map(entry -> " WHEN " + text(entry.getValue()) + " THEN " + entry.getKey())
                    .collect(joining("", "CASE encode(" + value + ")", " END"));
        }
        return type instanceof SimpleType simple ? simpleFromPart(value, simple) : value;
    }

    private static String simpleFromPart(String value, SimpleType type) {
        return switch (type) {
            case STRING -> "encode(" + value + ")";
            case UUID -> value + "::BLOB";
            case BOOL -> value + "::UTINYINT";
            case DATE, DATE32 -> "(" + value + " - DATE '1970-01-01')";
            default -> value;
        };
    }

    private static String ticks(String timestamp, int precision) {
        return switch (precision) {
            case 7, 8 -> timestamp;
            case 9 -> "epoch_ns(" + timestamp + ")";
            default -> "(epoch_us(" + timestamp + ") // " + (long) Math.pow(10, 6 - precision) + ")";
        };
    }

    private static String text(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        return DuckDbSql.blob(bytes, 0, bytes.length);
    }

    /** The only value of a column that is not Nullable, nested or of floats. */
    static String literal(Column column, DataType type) {
        if (type instanceof DecimalType decimal) {
            String digits = new BigDecimal(unscaled(column), decimal.scale()).toPlainString();
            return "'%s'::DECIMAL(%s, %s)".formatted(digits, decimal.precision(), decimal.scale());
        }
        if (column instanceof BytesColumn bytes) {
            return DuckDbSql.blob(bytes.bytes(), 0, bytes.end(0));
        }
        long number = ((LongColumn) column).get(0);
        return type == SimpleType.UINT64 ? Long.toUnsignedString(number) + "::UBIGINT" : "(" + number + ")";
    }

    private static BigInteger unscaled(Column column) {
        if (column instanceof BytesColumn wide) {
            byte[] bigEndian = new byte[wide.fixedWidth()];
            for (int i = 0; i < bigEndian.length; i++) {
                bigEndian[i] = wide.bytes()[bigEndian.length - 1 - i];
            }
            return new BigInteger(bigEndian);
        }
        return BigInteger.valueOf(((LongColumn) column).get(0));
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
        return type.baseType() == SimpleType.UUID ? "(" + value + "[9:16] || " + value + "[1:8])" : value;
    }
}
