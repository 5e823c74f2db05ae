package io.shardgate.query.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.TypeVisitor;
import io.shardgate.type.WideIntegerType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The SQL that {@link DuckDbTypes} needs for one type.
 *
 * @param fromPart converts the value that DuckDB reads from a part
 * @param literal writes the single value of a column as a literal
 * @param sortKey converts a scalar to one that DuckDB sorts as ClickHouse sorts the original
 * @param supportsRanges whether a filter's {@code <} and {@code >} may be left to DuckDB
 */
record DuckDbTypeMapping(
        UnaryOperator<String> fromPart,
        Function<Column, String> literal,
        UnaryOperator<String> sortKey,
        boolean supportsRanges) {
    private static final DuckDbTypeMapping INTEGER = withLiteral(column -> "(" + ((LongColumn) column).get(0) + ")");
    private static final DuckDbTypeMapping BLOB = withLiteral(column -> blob((BytesColumn) column));
    /** A part has a string as text if all its values are UTF-8, and as a BLOB if not. DuckDB folds the CASE away. */
    private static final DuckDbTypeMapping TEXT = BLOB.readAs(
            value -> "CASE typeof(%1$s) WHEN 'BLOB' THEN %1$s::BLOB ELSE encode(%1$s::VARCHAR) END".formatted(value));

    private static final DuckDbTypeMapping LIST = withLiteral(column -> {
        if (((ListColumn) column).end(0) > 0) {
            throw new IllegalArgumentException("Only empty arrays and maps are written as literals");
        }
        return "[]";
    });

    static DuckDbTypeMapping of(DataType type) {
        return type.accept(new Selector());
    }

    private static DuckDbTypeMapping withLiteral(Function<Column, String> literal) {
        return new DuckDbTypeMapping(UnaryOperator.identity(), literal, UnaryOperator.identity(), true);
    }

    private DuckDbTypeMapping readAs(UnaryOperator<String> conversion) {
        return new DuckDbTypeMapping(conversion, literal, sortKey, supportsRanges);
    }

    private DuckDbTypeMapping sortedBy(UnaryOperator<String> key) {
        return new DuckDbTypeMapping(fromPart, literal, key, false);
    }

    private DuckDbTypeMapping withoutRanges() {
        return new DuckDbTypeMapping(fromPart, literal, sortKey, false);
    }

    private static final class Selector implements TypeVisitor<DuckDbTypeMapping> {
        @Override
        public DuckDbTypeMapping visitSimple(SimpleType type) {
            return switch (type) {
                case UINT8, UINT16, UINT32, INT8, INT16, INT32, INT64, IPV4, NOTHING -> INTEGER;
                case UINT64 -> withLiteral(column -> Long.toUnsignedString(((LongColumn) column).get(0)) + "::UBIGINT");
                case FLOAT32 -> floating("FLOAT");
                case FLOAT64 -> floating("DOUBLE");
                case BOOL -> INTEGER.readAs(value -> value + "::UTINYINT");
                case DATE, DATE32 -> INTEGER.readAs(value -> "(" + value + " - DATE '1970-01-01')");
                case IPV6 -> BLOB;
                case UUID ->
                    BLOB.readAs(value -> value + "::BLOB")
                            .sortedBy(value -> "(" + value + "[9:16] || " + value + "[1:8])");
                case STRING -> TEXT;
            };
        }

        @Override
        public DuckDbTypeMapping visitDateTime(DateTimeType type) {
            return INTEGER.readAs(value -> ticks(value, 0));
        }

        @Override
        public DuckDbTypeMapping visitDateTime64(DateTime64Type type) {
            return INTEGER.readAs(value -> ticks(value, type.precision()));
        }

        @Override
        public DuckDbTypeMapping visitDecimal(DecimalType type) {
            if (DuckDbTypes.isDecimal256(type)) {
                return wide(type.width(), true).readAs(value -> {
                    throw new IllegalArgumentException("DuckDB cannot read " + type + " from a part");
                });
            }
            return withLiteral(column -> {
                String digits = new BigDecimal(unscaled(column), type.scale()).toPlainString();
                return "'%s'::DECIMAL(%s, %s)".formatted(digits, type.precision(), type.scale());
            });
        }

        @Override
        public DuckDbTypeMapping visitEnum(EnumType type) {
            return INTEGER.readAs(value -> enumNumber(value, type)).withoutRanges();
        }

        @Override
        public DuckDbTypeMapping visitFixedString(FixedStringType type) {
            return BLOB.withoutRanges();
        }

        @Override
        public DuckDbTypeMapping visitNullable(NullableType type) {
            return type.inner().accept(this);
        }

        @Override
        public DuckDbTypeMapping visitLowCardinality(LowCardinalityType type) {
            return type.withoutLowCardinality().accept(this);
        }

        @Override
        public DuckDbTypeMapping visitArray(ArrayType type) {
            return LIST.readAs(
                    value -> DuckDbSql.transform(value, of(type.element()).fromPart()));
        }

        @Override
        public DuckDbTypeMapping visitMap(MapType type) {
            return LIST.readAs(value -> DuckDbSql.transform(
                    "map_entries(" + value + ")",
                    entry -> "{'key': %s, 'value': %s}"
                            .formatted(
                                    of(type.key()).fromPart().apply(entry + "['key']"),
                                    of(type.value()).fromPart().apply(entry + "['value']"))));
        }

        @Override
        public DuckDbTypeMapping visitTuple(TupleType type) {
            List<DuckDbTypeMapping> elements =
                    type.elements().stream().map(DuckDbTypeMapping::of).toList();
            // DuckDB renames elements whose names differ only in case, so they are taken by position.
            return withLiteral(column -> DuckDbSql.struct(
                            elements.size(),
                            i -> DuckDbTypes.literal(
                                    column.children().get(i), type.elements().get(i))))
                    .readAs(value -> DuckDbSql.struct(
                            elements.size(),
                            i -> elements.get(i)
                                    .fromPart()
                                    .apply("struct_extract_at(" + value + ", " + (i + 1) + ")")));
        }

        @Override
        public DuckDbTypeMapping visitWideInteger(WideIntegerType type) {
            return wide(type.width(), type.isSigned());
        }

        @Override
        public DuckDbTypeMapping visitJson(JsonType type) {
            return TEXT.withoutRanges();
        }

        @Override
        public DuckDbTypeMapping visitAggregateFunction(AggregateFunctionType type) {
            return BLOB.withoutRanges();
        }
    }

    private static DuckDbTypeMapping floating(String sqlType) {
        return withLiteral(column -> "'" + ((LongColumn) column).getDouble(0) + "'::" + sqlType)
                .withoutRanges();
    }

    /** A wide number sorts by whether it is not negative, and then by its bytes from the last to the first. */
    private static DuckDbTypeMapping wide(int width, boolean signed) {
        return BLOB.sortedBy(value -> {
            String sign = "CASE WHEN %s[%s:] < from_hex('80') THEN from_hex('01') ELSE from_hex('00') END || "
                    .formatted(value, width);
            return IntStream.range(0, width)
                    .mapToObj(i -> "%1$s[%2$s:%2$s]".formatted(value, width - i))
                    .collect(joining(" || ", signed ? "(" + sign : "(", ")"));
        });
    }

    /** Parts store an enum's names, while queries work on its numbers. */
    private static String enumNumber(String name, EnumType type) {
        return type.names().entrySet().stream()
                .map(entry -> " WHEN " + text(entry.getValue()) + " THEN " + entry.getKey())
                .collect(joining("", "CASE encode(" + name + ")", " END"));
    }

    /** Parts store precisions 7 and 8 as plain integers, and all others as timestamps. */
    private static String ticks(String timestamp, int precision) {
        return switch (precision) {
            case 7, 8 -> timestamp;
            // DuckDB takes the largest count of nanoseconds for infinity, which has no epoch.
            case 9 -> "CASE WHEN isinf(%1$s) THEN %2$s ELSE epoch_ns(%1$s) END".formatted(timestamp, Long.MAX_VALUE);
            default -> "(epoch_us(" + timestamp + ") // " + (long) Math.pow(10, 6 - precision) + ")";
        };
    }

    private static String text(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        return DuckDbSql.blob(bytes, 0, bytes.length);
    }

    private static String blob(BytesColumn column) {
        return DuckDbSql.blob(column.bytes(), 0, column.end(0));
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
}
