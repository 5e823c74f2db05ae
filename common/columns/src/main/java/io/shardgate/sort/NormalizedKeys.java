package io.shardgate.sort;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.type.DataType;
import java.util.Arrays;

/**
 * Encodes arrays, maps and tuples as byte strings that have the same order, so that they are sorted and compared as
 * strings are. No encoded value is a prefix of another of its type, which lets the elements simply follow each other.
 */
final class NormalizedKeys {
    private static final int END = 0;
    private static final int MORE = 1;
    private static final int PRESENT = 0;
    private static final int NULL = 1;

    private final BytesColumn keys = new BytesColumn(0);
    /** The length so far of the key that is being written. */
    private int length;

    private interface Encoder {
        void encode(int row);
    }

    private NormalizedKeys() {}

    static BytesColumn of(Column column, DataType type) {
        return new NormalizedKeys().encodeAll(column, type);
    }

    private BytesColumn encodeAll(Column column, DataType type) {
        Encoder encoder = encoderOf(column, type);
        for (int row = 0; row < column.size(); row++) {
            length = 0;
            encoder.encode(row);
            keys.endValue(keys.start(row) + length);
        }
        return keys;
    }

    private Encoder encoderOf(Column column, DataType type) {
        ValueOrder order = ValueOrder.of(type);
        if (column instanceof LongColumn numbers) {
            return row -> putWord(order.unsignedKey(numbers.get(row)));
        }
        if (column instanceof BytesColumn bytes) {
            return order.isWide() ? row -> putWide(bytes, row, order) : row -> putString(bytes, row);
        }
        if (column instanceof NullableColumn nullable) {
            Encoder values = encoderOf(nullable.values(), type.baseType());
            return row -> {
                putByte(nullable.isNull(row) ? NULL : PRESENT);
                if (!nullable.isNull(row)) {
                    values.encode(row);
                }
            };
        }
        Encoder children = encoderOfChildren(column, type);
        return column instanceof ListColumn lists ? row -> putList(lists, row, children) : children;
    }

    private Encoder encoderOfChildren(Column column, DataType type) {
        Encoder[] children = new Encoder[column.children().size()];
        Arrays.setAll(
                children,
                i -> encoderOf(column.children().get(i), type.children().get(i)));
        return row -> {
            for (Encoder child : children) {
                child.encode(row);
            }
        };
    }

    private void putList(ListColumn lists, int row, Encoder elements) {
        for (int element = lists.start(row); element < lists.end(row); element++) {
            putByte(MORE);
            elements.encode(element);
        }
        putByte(END);
    }

    /** Two zero bytes end a string, and a zero byte within it is followed by a one. */
    private void putString(BytesColumn strings, int row) {
        int start = reserve(2 * strings.length(row) + 2);
        byte[] source = strings.bytes();
        byte[] target = keys.bytes();
        int next = start;
        for (int i = strings.start(row), end = strings.end(row); i < end; i++) {
            target[next++] = source[i];
            if (source[i] == 0) {
                target[next++] = MORE;
            }
        }
        target[next++] = 0;
        target[next++] = END;
        length += next - start;
    }

    private void putWide(BytesColumn wide, int row, ValueOrder order) {
        for (int word = ValueOrder.words(wide) - 1; word >= 0; word--) {
            putWord(order.unsignedKey(wide, row, word));
        }
    }

    private void putWord(long word) {
        int at = reserve(Long.BYTES);
        LittleEndian.writeLong(keys.bytes(), at, Long.reverseBytes(word));
        length += Long.BYTES;
    }

    private void putByte(int value) {
        int at = reserve(1);
        keys.bytes()[at] = (byte) value;
        length++;
    }

    /** Makes room for more bytes of the current key, and returns where they go. */
    private int reserve(int bytes) {
        return keys.beginValue(length + bytes) + length;
    }
}
