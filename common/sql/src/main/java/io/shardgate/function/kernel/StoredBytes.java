package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.IPV6;
import static io.shardgate.type.SimpleType.UUID;

import io.shardgate.binary.BigEndian;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/** The bytes that ClickHouse holds in memory for a number, a time, a string, a UUID or an address. */
public final class StoredBytes {
    private StoredBytes() {}

    /** Whether the values of this base type are plain bytes in ClickHouse. */
    public static boolean exist(DataType type) {
        return NumericLayout.of(type).isNumeric() || TextCodecs.isString(type) || type == UUID || type == IPV6;
    }

    public static BytesColumn of(Column column, DataType type) {
        if (column instanceof BytesColumn values) {
            return type == UUID ? withWordsReversed(values) : values;
        }
        int width = NumericValues.width(type);
        LongUnaryOperator stored = NumericValues.storedBits(type);
        BytesColumn bytes = new BytesColumn(width);
        for (int row = 0; row < column.size(); row++) {
            int start = bytes.beginValue(Long.BYTES);
            LittleEndian.writeLong(bytes.bytes(), start, stored.applyAsLong(((LongColumn) column).get(row)));
            bytes.endValue(start + width);
        }
        return bytes;
    }

    /** Reads each value's bytes as a type of a fixed width. Missing bytes are zeros, and surplus ones are dropped. */
    public static Column reinterpret(Column column, DataType from, DataType to) {
        BytesColumn source = of(column, from);
        if (to.newColumn() instanceof BytesColumn values) {
            for (int row = 0; row < source.size(); row++) {
                values.appendZero();
                System.arraycopy(
                        source.bytes(),
                        source.start(row),
                        values.bytes(),
                        values.start(row),
                        Math.min(source.length(row), values.fixedWidth()));
            }
            return to == UUID ? withWordsReversed(values) : values;
        }
        int width = NumericValues.width(to);
        SimpleType integer = NumericValues.integer(width, to, to);
        return ColumnLoops.longs(to, source.size(), row -> {
            long bits = LittleEndian.read(source.bytes(), source.start(row), Math.min(source.length(row), width));
            return to == FLOAT32
                    ? NumericValues.toBits(Float.intBitsToFloat((int) bits))
                    : NumericValues.wrap(bits, integer);
        });
    }

    /** ClickHouse holds a UUID as two little-endian words, while a column has its bytes in the printed order. */
    private static BytesColumn withWordsReversed(BytesColumn uuids) {
        byte[] bytes = new byte[uuids.start(uuids.size())];
        for (int at = 0; at < bytes.length; at += Long.BYTES) {
            LittleEndian.writeLong(bytes, at, BigEndian.readLong(uuids.bytes(), at));
        }
        return new BytesColumn(UUID.width(), bytes, Arrays.copyOf(uuids.offsets(), uuids.size() + 1));
    }
}
