package io.shardgate.query.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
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
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The SQL that {@link DuckDbTypes} needs for one type.
 *
 * @param fromPart converts the value that DuckDB reads from a part
 * @param literal writes the single value of a column as a literal
 * @param sortKey converts a value to one that DuckDB sorts as ClickHouse sorts the original
 * @param supportsRanges whether a filter's {@code <} and {@code >} may be left to DuckDB
 */
record DuckDbTypeMapping(
        UnaryOperator<String> fromPart,
        Function<Column, String> literal,
        UnaryOperator<String> sortKey,
        boolean supportsRanges) {
    private static final DuckDbTypeMapping INTEGER = withLiteral(column -> "(" + ((LongColumn) column).get(0) + ")");
    private static final DuckDbTypeMapping BLOB = withLiteral(column -> blob((BytesColumn) column));
    private static final DuckDbTypeMapping LIST = withLiteral(column -> {
        throw new IllegalArgumentException("Arrays and maps are never written as literals");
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
                case STRING -> BLOB.readAs(value -> "encode(" + value + ")");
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
            return LIST.readAs(value -> {
                String element = lambdaParameter(value);
                return "list_transform(%s, lambda %s: %s)"
                        .formatted(value, element, of(type.element()).fromPart().apply(element));
            });
        }

        @Override
        public DuckDbTypeMapping visitMap(MapType type) {
            return LIST.readAs(value -> {
                String entry = lambdaParameter(value);
                return "list_transform(map_entries(%s), lambda %s: {'key': %s, 'value': %s})"
                        .formatted(
                                value,
                                entry,
                                of(type.key()).fromPart().apply(entry + "['key']"),
                                of(type.value()).fromPart().apply(entry + "['value']"));
            });
        }

        @Override
        public DuckDbTypeMapping visitTuple(TupleType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        @Override
        public DuckDbTypeMapping visitWideInteger(WideIntegerType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        @Override
        public DuckDbTypeMapping visitJson(JsonType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        @Override
        public DuckDbTypeMapping visitAggregateFunction(AggregateFunctionType type) {
            throw new UnsupportedOperationException("PENDING");
        }
    }

    private static DuckDbTypeMapping floating(String sqlType) {
        return withLiteral(column -> "'" + ((LongColumn) column).getDouble(0) + "'::" + sqlType)
                .withoutRanges();
    }

    private static String lambdaParameter(String list) {
        return "e" + list.length();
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
