package io.shardgate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.Field;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.WideIntegerType;
import java.math.BigInteger;
import java.time.temporal.ValueRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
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
            "--", "\\x41");
    private static final String LONG_STRING = "x".repeat(300);

    /** Names that need quoting, that differ only in case, or that mean something in Parquet. */
    private static final List<String> ELEMENT_NAMES = List.of("a", "A", "two words", "key", "value", "list", "é`\"");

    /** Objects as ClickHouse prints them: compact, with sorted keys, and without nulls. */
    private static final List<String> JSON_OBJECTS = List.of(
            "{}",
            "{\"a\":%s}",
            "{\"a\":{\"b\":[%s,2],\"c\":true},\"d\":\"x\"}",
            "{\"n\":%s,\"é\":\"\\\"},\\\\\\n'🙂\"}");

    private static final DataType JSON = SqlParser.type("JSON");
    private static final DataType STATE = SqlParser.type("AggregateFunction(sum, UInt64)");

    /** Every class of scalar type that can be in a key, with each width and precision that is stored in its own way. */
    public static final List<DataType> SCALAR_TYPES = Stream.<Stream<? extends DataType>>of(
                    Stream.of(SimpleType.values()).filter(type -> type != SimpleType.NOTHING),
                    Stream.of(WideIntegerType.values()),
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
                                    "Decimal(50, 10)",
                                    "Decimal(76, 0)",
                                    "FixedString(3)",
                                    "Enum8('z' = -128, '' = -1, 'it\\'s \"x\"' = 5, ' 7' = 6)")
                            .map(SqlParser::type))
            .<DataType>flatMap(types -> types)
            .toList();

    private final Random random;
    private final boolean hasBinaryStrings;
    private final List<DataType> leafTypes;

    /** Creates a generator of what every format can hold: all types but states, and strings of UTF-8. */
    public RandomBlocks(Random random) {
        this(
                random,
                false,
                Stream.concat(SCALAR_TYPES.stream(), Stream.of(JSON)).toList());
    }

    private RandomBlocks(Random random, boolean hasBinaryStrings, List<DataType> leafTypes) {
        this.random = random;
        this.hasBinaryStrings = hasBinaryStrings;
        this.leafTypes = leafTypes;
    }

    /** Returns a generator of which about every second column of strings has bytes that are not UTF-8. */
    public RandomBlocks withBinaryStrings() {
        return new RandomBlocks(random, true, leafTypes);
    }

    /** Returns a generator that also picks a type of state. Its values are random bytes, which cannot be merged. */
    public RandomBlocks withStates() {
        return new RandomBlocks(
                random,
                hasBinaryStrings,
                Stream.concat(leafTypes.stream(), Stream.of(STATE)).toList());
    }

    /** Returns a generator whose types have only such scalars in them. The test must accept at least one. */
    public RandomBlocks withOnly(Predicate<DataType> scalars) {
        return new RandomBlocks(
                random, hasBinaryStrings, leafTypes.stream().filter(scalars).toList());
    }

    /** Returns a type with at most this many levels of arrays, maps and tuples. Strings are favoured, since they need the most escaping. */
    public DataType type(int maxDepth) {
        return wrapped(
                random.nextInt(6) == 0 && leafTypes.contains(SimpleType.STRING) ? SimpleType.STRING : pick(leafTypes),
                maxDepth);
    }

    /** Returns a few rows, or none, in a few columns of random types. */
    public Block next() {
        return next(random.nextInt(12));
    }

    /** Returns rows in a few columns of random types. */
    public Block next(int rows) {
        return ofTypes(
                Stream.generate(() -> type(2)).limit(1 + random.nextInt(5)).toList(), rows);
    }

    /** Returns rows with a column for each scalar type, some of them inside other types. */
    public Block ofEveryType(int rows) {
        return ofTypes(leafTypes.stream().map(scalar -> wrapped(scalar, 3)).toList(), rows);
    }

    public Block ofTypes(List<DataType> types, int rows) {
        List<Field> fields = IntStream.range(0, types.size())
                .mapToObj(i -> new Field("c" + i, types.get(i)))
                .toList();
        return new Block(fields, types.stream().map(type -> column(type, rows)).toList(), rows);
    }

    private DataType wrapped(DataType scalar, int maxDepth) {
        return switch (random.nextInt(maxDepth == 0 ? 5 : 8)) {
            case 0 -> scalar.canBeNullable() ? new NullableType(scalar) : scalar;
            case 1 ->
                canBeLowCardinality(scalar)
                        ? new LowCardinalityType(random.nextBoolean() ? scalar : new NullableType(scalar))
                        : scalar;
            case 5 -> new ArrayType(wrapped(scalar, maxDepth - 1));
            case 6 -> new MapType(mapKey(), wrapped(scalar, maxDepth - 1));
            case 7 -> tupleWith(wrapped(scalar, maxDepth - 1), maxDepth - 1);
            default -> scalar;
        };
    }

    /** ClickHouse allows fewer types in LowCardinality than Shardgate does. */
    private static boolean canBeLowCardinality(DataType type) {
        return type instanceof SimpleType
                || type instanceof WideIntegerType
                || type instanceof DateTimeType
                || type instanceof FixedStringType;
    }

    private DataType mapKey() {
        DataType key = pick(leafTypes);
        return SCALAR_TYPES.contains(key) ? key : SimpleType.STRING;
    }

    private DataType tupleWith(DataType element, int maxDepth) {
        List<DataType> elements = new ArrayList<>(List.of(element));
        for (int more = random.nextInt(3); more > 0; more--) {
            elements.add(random.nextInt(elements.size() + 1), type(maxDepth));
        }
        List<String> names = new ArrayList<>(ELEMENT_NAMES);
        Collections.shuffle(names, random);
        return new TupleType(elements, names.subList(0, random.nextBoolean() ? 0 : elements.size()));
    }

    private Column column(DataType type, int rows) {
        int distinct = random.nextBoolean() ? rows : Math.min(rows, 1 + random.nextInt(20));
        boolean isBinary = hasBinaryStrings && random.nextBoolean();
        Column values = type.newColumn();
        for (int i = 0; i < distinct; i++) {
            append(type, values, isBinary);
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

    private void append(DataType type, Column column, boolean isBinary) {
        if (column instanceof NullableColumn nullable) {
            if (random.nextInt(3) == 0) {
                nullable.appendZero();
            } else {
                append(type.baseType(), nullable.values(), isBinary);
            }
        } else if (column instanceof ListColumn lists) {
            for (int elements = random.nextInt(4); elements > 0; elements--) {
                appendToChildren(type, lists, isBinary);
            }
            lists.endRow();
        } else if (column instanceof TupleColumn) {
            appendToChildren(type, column, isBinary);
        } else if (column instanceof BytesColumn strings) {
            byte[] bytes = bytes(type.baseType(), strings.fixedWidth(), isBinary);
            strings.append(bytes, 0, bytes.length);
        } else {
            ((LongColumn) column).append(number(type.baseType()));
        }
    }

    private void appendToChildren(DataType type, Column column, boolean isBinary) {
        for (int i = 0; i < column.children().size(); i++) {
            append(type.children().get(i), column.children().get(i), isBinary);
        }
    }

    private byte[] bytes(DataType type, int width, boolean isBinary) {
        if (type instanceof AggregateFunctionType
                || (type == SimpleType.STRING && isBinary && random.nextInt(3) == 0)) {
            return sparseBytes(random.nextInt(12));
        } else if (type == SimpleType.STRING) {
            return Stream.generate(() -> random.nextInt(40) == 0 ? LONG_STRING : pick(STRING_FRAGMENTS))
                    .limit(random.nextInt(6))
                    .collect(joining())
                    .getBytes(UTF_8);
        } else if (type instanceof JsonType) {
            return pick(JSON_OBJECTS)
                    .replace("%s", String.valueOf(random.nextInt()))
                    .getBytes(UTF_8);
        } else if (type instanceof DecimalType decimal) {
            BigInteger largest = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
            return wideNumber(largest.negate(), largest, width);
        } else if (type instanceof WideIntegerType wide) {
            BigInteger limit = BigInteger.ONE.shiftLeft(Byte.SIZE * width - (wide.isSigned() ? 1 : 0));
            return wideNumber(
                    wide.isSigned() ? limit.negate() : BigInteger.ZERO, limit.subtract(BigInteger.ONE), width);
        }
        return sparseBytes(width);
    }

    private byte[] sparseBytes(int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) (random.nextBoolean() ? 0 : random.nextInt());
        }
        return bytes;
    }

    /** Returns an end of the range, or a number of any size within it, in little-endian bytes. */
    private byte[] wideNumber(BigInteger least, BigInteger largest, int width) {
        BigInteger size = new BigInteger(random.nextInt(largest.bitLength() + 1), random).min(largest);
        BigInteger number =
                pick(List.of(least, largest, size, size, size.negate().max(least)));
        byte[] bytes = new byte[width];
        for (int i = 0; i < width; i++) {
            bytes[i] = number.shiftRight(Byte.SIZE * i).byteValue();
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
