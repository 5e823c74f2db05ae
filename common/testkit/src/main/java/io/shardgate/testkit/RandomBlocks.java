package io.shardgate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.Field;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.time.temporal.ValueRange;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Generates blocks of random types and values for round-trip tests. The values favour what breaks formats, such as
 * quotes, separators and the ends of a type's range. Some columns repeat a few values, in runs or shuffled, so that
 * every Parquet encoding is chosen somewhere.
 */
public final class RandomBlocks {
    private static final List<String> STRING_FRAGMENTS = List.of(
            "a", " ", "\"", "'", "\\", "\\N", "NULL", "\t", "\n", "\r", ",", ";", "\0", "é", "🙂", "\u2028", "]", ")",
            "--");
    private static final String LONG_STRING = "x".repeat(300);

    /** Every class of scalar type, with each width and precision that is stored in its own way. */
    public static final List<DataType> SCALAR_TYPES = Stream.<Stream<? extends DataType>>of(
                    Stream.of(SimpleType.values()).filter(type -> type != SimpleType.NOTHING),
                    IntStream.rangeClosed(0, 9).mapToObj(precision -> new DateTime64Type(precision, null)),
                    Stream.of(
                                    "DateTime",
                                    "DateTime('Asia/Kolkata')",
                                    "DateTime64(9, 'UTC')",
                                    "Decimal(3, 3)",
                                    "Decimal(9, 2)",
                                    "Decimal(18, 6)",
                                    "Decimal(18, 18)",
                                    "Decimal(38, 10)",
                                    "FixedString(3)",
                                    "Enum8('z' = -128, '' = -1, 'it\\'s \"x\"' = 5, ' 7' = 6)")
                            .map(SqlParser::type))
            .<DataType>flatMap(types -> types)
            .toList();

    private final Random random;

    public RandomBlocks(Random random) {
        this.random = random;
    }

    /** Returns a few rows, or none, in a few columns of random types. */
    public Block next() {
        return next(random.nextInt(12));
    }

    /** Returns rows in a few columns of random types. Strings are favoured, since they need the most escaping. */
    public Block next(int rows) {
        return ofTypes(
                Stream.generate(() -> wrapped(random.nextInt(8) == 0 ? SimpleType.STRING : pick(SCALAR_TYPES), 2))
                        .limit(1 + random.nextInt(5))
                        .toList(),
                rows);
    }

    /** Returns rows with a column for each of {@link #SCALAR_TYPES}, some of them inside other types. */
    public Block ofEveryType(int rows) {
        return ofTypes(SCALAR_TYPES.stream().map(scalar -> wrapped(scalar, 3)).toList(), rows);
    }

    public Block ofTypes(List<DataType> types, int rows) {
        List<Field> fields = IntStream.range(0, types.size())
                .mapToObj(i -> new Field("c" + i, types.get(i)))
                .toList();
        return new Block(fields, types.stream().map(type -> column(type, rows)).toList(), rows);
    }

    private DataType wrapped(DataType scalar, int maxDepth) {
        return switch (random.nextInt(maxDepth == 0 ? 5 : 7)) {
            case 0 -> new NullableType(scalar);
            case 1 -> new LowCardinalityType(random.nextBoolean() ? scalar : new NullableType(scalar));
            case 5 -> new ArrayType(wrapped(scalar, maxDepth - 1));
            case 6 -> new MapType(pick(SCALAR_TYPES), wrapped(scalar, maxDepth - 1));
            default -> scalar;
        };
    }

    private Column column(DataType type, int rows) {
        int distinct = random.nextBoolean() ? rows : Math.min(rows, 1 + random.nextInt(20));
        Column values = type.newColumn();
        for (int i = 0; i < distinct; i++) {
            append(type, values);
        }
        if (distinct == rows) {
            return values;
        }
        int[] order = random.ints(rows, 0, distinct).toArray();
        if (random.nextBoolean()) {
            Arrays.sort(order);
        }
        return values.gather(order, 0, rows);
    }

    private void append(DataType type, Column column) {
        if (column instanceof NullableColumn nullable) {
            if (random.nextInt(3) == 0) {
                nullable.appendZero();
            } else {
                append(type.baseType(), nullable.values());
            }
        } else if (column instanceof ListColumn lists) {
            List<DataType> children = type instanceof MapType map
                    ? List.of(map.key(), map.value())
                    : List.of(((ArrayType) type).element());
            for (int i = random.nextInt(4) * children.size() - 1; i >= 0; i--) {
                append(children.get(i % children.size()), lists.child(i % children.size()));
            }
            lists.endRow();
        } else if (column instanceof BytesColumn strings) {
            byte[] bytes = bytes(type.baseType(), strings.fixedWidth());
            strings.append(bytes, 0, bytes.length);
        } else {
            ((LongColumn) column).append(number(type.baseType()));
        }
    }

    private byte[] bytes(DataType type, int width) {
        if (type == SimpleType.STRING) {
            return Stream.generate(() -> random.nextInt(40) == 0 ? LONG_STRING : pick(STRING_FRAGMENTS))
                    .limit(random.nextInt(6))
                    .collect(joining())
                    .getBytes(UTF_8);
        }
        byte[] bytes = new byte[width];
        for (int i = 0; i < width; i++) {
            bytes[i] = (byte) (random.nextBoolean() ? 0 : random.nextInt());
        }
        if (type instanceof DecimalType) {
            bytes[width - 1] >>= 1;
        }
        return bytes;
    }

    private long number(DataType type) {
        long bits = random.nextLong() >> random.nextInt(Long.SIZE);
        if (type instanceof EnumType enumeration) {
            return pick(List.copyOf(enumeration.names().keySet()));
        } else if (type instanceof SimpleType simple && simple.isFloat()) {
            double value =
                    simple == SimpleType.FLOAT32 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
            return Double.doubleToLongBits(value);
        } else if (type instanceof SimpleType simple && (simple.isInteger() || simple == SimpleType.IPV4)) {
            int unused = Long.SIZE - Byte.SIZE * simple.width();
            return simple.isSignedInteger() ? bits << unused >> unused : bits << unused >>> unused;
        }
        ValueRange range = ValueRanges.of(type);
        long maximum = range.getMaximum();
        return pick(List.of(range.getMinimum(), maximum, random.nextLong(range.getMinimum(), maximum)));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
