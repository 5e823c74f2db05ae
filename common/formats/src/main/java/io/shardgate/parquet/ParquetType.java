package io.shardgate.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ColumnDictionary;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.EnumType;
import io.shardgate.type.SimpleType;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;

/**
 * How a scalar type is stored in Parquet. {@link ParquetTypeMapping} chooses one for each type.
 *
 * @param length the length of a FIXED_LEN_BYTE_ARRAY, or 0
 * @param annotation sets the logical type on the column's schema element
 * @param toStored converts a column to the values that are stored
 * @param fromStored converts them back
 */
record ParquetType(
        Type physical,
        int length,
        Order order,
        Consumer<SchemaElement> annotation,
        UnaryOperator<Column> toStored,
        UnaryOperator<Column> fromStored) {
    /** How statistics compare the stored values. */
    enum Order {
        SIGNED,
        UNSIGNED,
        FLOATING,
        /** The order of the bytes says nothing about the values, so there are no bounds. */
        UNDEFINED
    }

    static final ParquetType TEXT = bytes(0).annotated(LogicalType.STRING(new StringType()), ConvertedType.UTF8);

    static final ParquetType JSON =
            opaque(0).annotated(LogicalType.JSON(new org.apache.parquet.format.JsonType()), ConvertedType.JSON);

    /** Whether the annotation promises UTF-8, although the column may hold other bytes. */
    boolean isText() {
        return equals(TEXT) || equals(JSON);
    }

    boolean isInteger() {
        return physical == Type.INT32 || physical == Type.INT64;
    }

    static ParquetType of(Type physical, Order order) {
        return new ParquetType(physical, 0, order, element -> {}, UnaryOperator.identity(), UnaryOperator.identity());
    }

    static ParquetType bytes(int length) {
        return bytes(length, Order.UNSIGNED);
    }

    /** Bytes that only a reader who knows the column's type can put in order. */
    static ParquetType opaque(int length) {
        return bytes(length, Order.UNDEFINED);
    }

    private static ParquetType bytes(int length, Order order) {
        Type physical = length == 0 ? Type.BYTE_ARRAY : Type.FIXED_LEN_BYTE_ARRAY;
        return new ParquetType(
                physical, length, order, element -> {}, UnaryOperator.identity(), UnaryOperator.identity());
    }

    static ParquetType integer(SimpleType type) {
        int bits = Byte.SIZE * type.width();
        boolean signed = type.isSignedInteger();
        return of(bits == 64 ? Type.INT64 : Type.INT32, signed ? Order.SIGNED : Order.UNSIGNED)
                .annotated(
                        LogicalType.INTEGER(new IntType((byte) bits, signed)),
                        ConvertedType.valueOf((signed ? "INT_" : "UINT_") + bits))
                .converted(
                        UnaryOperator.identity(),
                        numbers ->
                                type == SimpleType.UINT32 ? mapped(numbers, number -> number & 0xFFFF_FFFFL) : numbers);
    }

    /** An enum is stored by its names, so that other readers see more than numbers. */
    static ParquetType enumNames(EnumType type) {
        return TEXT.converted(
                numbers -> names((LongColumn) numbers, type.names()),
                names -> numbers((BytesColumn) names, type.names()));
    }

    static ParquetType decimal(int precision, int scale, int width) {
        Consumer<SchemaElement> annotation = element -> element.setPrecision(precision)
                .setScale(scale)
                .setConverted_type(ConvertedType.DECIMAL)
                .setLogicalType(LogicalType.DECIMAL(new org.apache.parquet.format.DecimalType(scale, precision)));
        return width > Long.BYTES
                ? new ParquetType(
                        Type.FIXED_LEN_BYTE_ARRAY,
                        width,
                        Order.SIGNED,
                        annotation,
                        ParquetType::reversedBytes,
                        ParquetType::reversedBytes)
                : of(width == 4 ? Type.INT32 : Type.INT64, Order.SIGNED).annotated(annotation);
    }

    /**
     * Precisions 7 and 8 are stored as plain integers, because they reach the year 2299 and Parquet's nanoseconds end
     * in 2262.
     */
    static ParquetType timestamp(int precision) {
        // DuckDB 1 cuts nanoseconds to microseconds if they are marked as adjusted to UTC.
        return precision == 7 || precision == 8 ? integer(SimpleType.INT64) : timestamp(precision, precision < 9);
    }

    /** A timestamp for other tools, which is always marked as UTC. */
    static ParquetType instant(DateTime64Type type) {
        ParquetType stored = timestamp(type.precision(), true);
        return stored.converted(
                ticks -> {
                    try {
                        return stored.toStored.apply(ticks);
                    } catch (ArithmeticException overflow) {
                        throw ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE.exception(
                                "A " + type
                                        + " is too late for Parquet's nanoseconds, which end in 2262. Cast it to DateTime64(6)");
                    }
                },
                stored.fromStored);
    }

    private static ParquetType timestamp(int precision, boolean isUtc) {
        int digits = precision <= 3 ? 3 : precision <= 6 ? 6 : 9;
        TimeUnit unit = switch (digits) {
            case 3 -> TimeUnit.MILLIS(new MilliSeconds());
            case 6 -> TimeUnit.MICROS(new MicroSeconds());
            default -> TimeUnit.NANOS(new NanoSeconds());
        };
        LogicalType logical = LogicalType.TIMESTAMP(new TimestampType(isUtc, unit));
        // The format asks for the legacy annotation too, where it has one. Without it older readers see bare numbers.
        Consumer<SchemaElement> annotation = element -> {
            element.setLogicalType(logical);
            if (digits < 9) {
                element.setConverted_type(
                        digits == 3 ? ConvertedType.TIMESTAMP_MILLIS : ConvertedType.TIMESTAMP_MICROS);
            }
        };
        long factor = (long) Math.pow(10, digits - precision);
        return of(Type.INT64, Order.SIGNED)
                .annotated(annotation)
                .converted(
                        ticks -> factor == 1 ? ticks : mapped(ticks, each -> Math.multiplyExact(each, factor)),
                        units -> factor == 1 ? units : mapped(units, each -> each / factor));
    }

    ParquetType annotated(LogicalType logical, ConvertedType legacy) {
        return annotated(element -> element.setLogicalType(logical).setConverted_type(legacy));
    }

    ParquetType annotated(Consumer<SchemaElement> annotation) {
        return new ParquetType(physical, length, order, annotation, toStored, fromStored);
    }

    private ParquetType converted(UnaryOperator<Column> conversion, UnaryOperator<Column> reversal) {
        return new ParquetType(physical, length, order, annotation, conversion, reversal);
    }

    private static Column mapped(Column numbers, LongUnaryOperator function) {
        long[] results = new long[numbers.size()];
        Arrays.setAll(results, row -> function.applyAsLong(((LongColumn) numbers).get(row)));
        return new LongColumn(results);
    }

    private static Column reversedBytes(Column column) {
        BytesColumn numbers = (BytesColumn) column;
        BytesColumn reversed = new BytesColumn(numbers.fixedWidth());
        for (int row = 0; row < numbers.size(); row++) {
            int next = reversed.beginValue(numbers.fixedWidth());
            for (int i = numbers.end(row) - 1; i >= numbers.start(row); i--) {
                reversed.bytes()[next++] = numbers.bytes()[i];
            }
            reversed.endValue(next);
        }
        return reversed;
    }

    private static Column names(LongColumn numbers, SortedMap<Integer, String> names) {
        Int2ObjectMap<byte[]> encoded = new Int2ObjectOpenHashMap<>();
        names.forEach((number, name) -> encoded.put(number.intValue(), name.getBytes(UTF_8)));
        BytesColumn column = new BytesColumn(0);
        for (int row = 0; row < numbers.size(); row++) {
            byte[] name = requireNonNull(encoded.get((int) numbers.get(row)), "An enum's number has no name");
            column.append(name, 0, name.length);
        }
        return column;
    }

    private static Column numbers(BytesColumn stored, SortedMap<Integer, String> names) {
        Map<String, Integer> byName = new HashMap<>();
        names.forEach((number, name) -> byName.put(name, number));
        ColumnDictionary distinct =
                requireNonNull(ColumnDictionary.of(stored, names.size()), "A name is not the enum's");
        BytesColumn entries = (BytesColumn) distinct.entries();
        long[] numbers = IntStream.range(0, entries.size())
                .mapToLong(code -> requireNonNull(byName.get(entries.getString(code))))
                .toArray();
        return new LongColumn(numbers).gather(distinct.codes(), 0, stored.size());
    }
}
