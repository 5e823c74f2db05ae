package io.shardgate.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.Field;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Seeded blocks of every type, with values shaped so that each Parquet encoding is chosen somewhere. */
final class RandomBlocks {
    private static final long YEAR_1900 = -2_208_988_800L;
    private static final long YEAR_2262 = 9_214_646_400L;
    private static final long YEAR_2300 = 10_413_792_000L;
    private static final List<String> WORDS = List.of("", "a", "café", "'", "\0", "日本", "😀", "x".repeat(300));

    private final Random random;

    RandomBlocks(long seed) {
        random = new Random(seed);
    }

    static List<DataType> plainTypes() {
        List<DataType> types = new ArrayList<>(EnumSet.complementOf(EnumSet.of(SimpleType.NOTHING)));
        types.add(DateTimeType.UTC);
        IntStream.rangeClosed(0, 9).forEach(precision -> types.add(new DateTime64Type(precision, null)));
        types.addAll(List.of(
                new DecimalType(3, 3),
                new DecimalType(9, 2),
                new DecimalType(18, 6),
                new DecimalType(38, 10),
                new FixedStringType(3),
                new EnumType(1, new TreeMap<>(Map.of(-128, "z", 0, "it's", 7, "")))));
        return types;
    }

    /** Each plain type once, some of them wrapped. */
    Block block(int rows) {
        return block(plainTypes().stream().map(this::wrapped).toList(), rows);
    }

    Block block(List<DataType> types, int rows) {
        List<Field> fields = IntStream.range(0, types.size())
                .mapToObj(i -> new Field("c" + i, types.get(i)))
                .toList();
        return new Block(fields, types.stream().map(type -> column(type, rows)).toList(), rows);
    }

    private DataType wrapped(DataType type) {
        return switch (random.nextInt(10)) {
            case 0, 1 -> new NullableType(type);
            case 2 -> new LowCardinalityType(type);
            case 3 -> new ArrayType(wrapped(type));
            case 4 -> new MapType(random.nextBoolean() ? type : SimpleType.STRING, wrapped(type));
            default -> type;
        };
    }

    private Column column(DataType type, int rows) {
        int distinct = random.nextBoolean() ? rows : Math.min(rows, 1 + random.nextInt(20));
        Column values = type.newColumn();
        for (int i = 0; i < distinct; i++) {
            append(type.withoutLowCardinality(), values);
        }
        int[] order = distinct == rows
                ? IntStream.range(0, rows).toArray()
                : random.ints(rows, 0, distinct).toArray();
        if (random.nextBoolean()) {
            Arrays.sort(order);
        }
        return values.gather(order, 0, rows);
    }

    private void append(DataType type, Column into) {
        if (type instanceof NullableType nullable) {
            if (random.nextInt(3) == 0) {
                into.appendZero();
            } else {
                append(nullable.inner(), ((NullableColumn) into).values());
            }
        } else if (into instanceof ListColumn lists) {
            List<DataType> children = type instanceof MapType map
                    ? List.of(map.key(), map.value())
                    : List.of(((ArrayType) type).element());
            for (int left = random.nextInt(4); left > 0; left--) {
                for (int i = 0; i < children.size(); i++) {
                    append(children.get(i).withoutLowCardinality(), lists.child(i));
                }
            }
            lists.endRow();
        } else if (into instanceof BytesColumn strings) {
            byte[] value = bytes(type, strings.fixedWidth());
            strings.append(value, 0, value.length);
        } else {
            ((LongColumn) into).append(number(type));
        }
    }

    private byte[] bytes(DataType type, int width) {
        if (width == 0) {
            String suffix = random.nextBoolean() ? "" : String.valueOf(random.nextInt());
            return (WORDS.get(random.nextInt(WORDS.size())) + suffix).getBytes(UTF_8);
        }
        byte[] bytes = new byte[width];
        random.nextBytes(bytes);
        if (type instanceof DecimalType) {
            bytes[15] >>= 1;
        }
        return bytes;
    }

    private long number(DataType type) {
        if (type instanceof EnumType enumeration) {
            return List.copyOf(enumeration.names().keySet())
                    .get(random.nextInt(enumeration.names().size()));
        }
        if (type instanceof DecimalType decimal) {
            return random.nextLong() % (long) Math.pow(10, decimal.precision());
        }
        if (type instanceof DateTime64Type time) {
            long end = time.precision() == 9 ? YEAR_2262 : YEAR_2300;
            return random.nextLong(YEAR_1900 * time.ticksPerSecond(), end * time.ticksPerSecond());
        }
        SimpleType simple = type instanceof DateTimeType ? SimpleType.UINT32 : (SimpleType) type;
        long bits = random.nextLong() >> (random.nextBoolean() ? 0 : random.nextInt(64));
        int unused = Long.SIZE - Byte.SIZE * simple.width();
        return switch (simple) {
            case BOOL -> bits & 1;
            case DATE32 -> random.nextInt(-25_567, 120_530);
            case FLOAT32 -> Double.doubleToLongBits(Float.intBitsToFloat((int) bits));
            case FLOAT64 -> Double.doubleToLongBits(Double.longBitsToDouble(bits));
            default -> simple.isSignedInteger() ? bits >> unused : bits >>> unused;
        };
    }
}
