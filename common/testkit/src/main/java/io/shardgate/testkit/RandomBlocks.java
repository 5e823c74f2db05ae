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
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.Field;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.time.temporal.ValueRange;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Blocks of random types and values, drawn toward the bytes and numbers that formats trip over. */
public final class RandomBlocks {
    private static final List<String> PIECES = List.of(
            "a", " ", "\"", "'", "\\", "\\N", "NULL", "\t", "\n", "\r", ",", ";", "\0", "é", "🙂", "\u2028", "]", ")",
            "--");
    private static final List<DataType> SCALARS = Stream.concat(
                    Stream.of(SimpleType.values()).filter(type -> type != SimpleType.NOTHING),
                    Stream.of(
                                    "String",
                                    "DateTime",
                                    "DateTime('Asia/Kolkata')",
                                    "DateTime64(3)",
                                    "DateTime64(9, 'UTC')",
                                    "Decimal(9, 2)",
                                    "Decimal(18, 18)",
                                    "Decimal(38, 10)",
                                    "FixedString(3)",
                                    "Enum8('' = -1, 'it\\'s \"x\"' = 5, ' 7' = 6)")
                            .map(SqlParser::type))
            .toList();

    private final Random random;

    public RandomBlocks(Random random) {
        this.random = random;
    }

    public Block next() {
        return next(random.nextInt(12));
    }

    public Block next(int rows) {
        List<Field> fields = IntStream.rangeClosed(0, random.nextInt(5))
                .mapToObj(i -> new Field("c" + i, type(2)))
                .toList();
        List<Column> columns = Block.newColumns(fields);

        for (int i = 0; i < rows * fields.size(); i++) {
            append(fields.get(i % fields.size()).type(), columns.get(i % fields.size()));
        }
        return new Block(fields, columns, rows);
    }

    private DataType type(int depth) {
        DataType scalar = pick(SCALARS);
        return switch (random.nextInt(depth == 0 ? 5 : 7)) {
            case 0 -> new NullableType(scalar);
            case 1 -> new LowCardinalityType(random.nextBoolean() ? scalar : new NullableType(scalar));
            case 5 -> new ArrayType(type(depth - 1));
            case 6 -> new MapType(scalar, type(depth - 1));
            default -> scalar;
        };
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
            return Stream.generate(() -> pick(PIECES))
                    .limit(random.nextInt(6))
                    .collect(joining())
                    .getBytes(UTF_8);
        }
        byte[] bytes = new byte[width];
        for (int i = 0; i < width; i++) {
            bytes[i] = (byte) (random.nextBoolean() ? 0 : random.nextInt());
        }
        if (type instanceof DecimalType) {
            bytes[width - 1] >>= 2;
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
        return pick(List.of(
                range.getMinimum(), range.getMaximum(), random.nextLong(range.getMinimum(), range.getMaximum())));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
