package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.binary.BigEndian;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** Compares a value of one column with a value of another. */
@FunctionalInterface
public interface ValueComparator {
    /** What NaN is to every number. The other outcomes are -1, 0 and 1. */
    int UNORDERED = 2;

    int compare(Column left, int leftRow, Column right, int rightRow);

    /** For two columns of this type. NULL comes last. */
    static ValueComparator of(DataType type) {
        if (type.isNullable()) {
            return nullsLast(of(type.baseType()));
        }
        DataType base = type.baseType();
        if (base instanceof ArrayType array) {
            return lists(List.of(of(array.element())));
        } else if (base instanceof MapType map) {
            return lists(List.of(of(map.key()), of(map.value())));
        } else if (TypeTraits.isFloat(base)) {
            return ofLongs((a, b) -> compareDoubles(NumericValues.toDouble(a), NumericValues.toDouble(b)));
        } else if (base == SimpleType.UUID) {
            // ClickHouse orders UUIDs by their second half first.
            return ofHalves(BigEndian::readLong, Long::compareUnsigned);
        } else if (WideDecimals.isWide(base)) {
            return ofHalves(LittleEndian::readLong, Long::compare);
        } else if (base.newColumn() instanceof LongColumn) {
            return ofLongs(base == UINT64 ? Long::compareUnsigned : Long::compare);
        }
        return (left, i, right, j) -> {
            BytesColumn a = (BytesColumn) left;
            BytesColumn b = (BytesColumn) right;
            return Integer.signum(
                    Arrays.compareUnsigned(a.bytes(), a.start(i), a.end(i), b.bytes(), b.start(j), b.end(j)));
        };
    }

    static ValueComparator ofLongs(LongBinaryOperator compare) {
        return (left, i, right, j) ->
                (int) compare.applyAsLong(((LongColumn) left).get(i), ((LongColumn) right).get(j));
    }

    static int compareDoubles(double a, double b) {
        return a < b ? -1 : a > b ? 1 : a == b ? 0 : UNORDERED;
    }

    /** Reads a word of a byte array. */
    @FunctionalInterface
    interface WordReader {
        long read(byte[] bytes, int at);
    }

    private static ValueComparator ofHalves(WordReader words, LongBinaryOperator secondHalves) {
        return (left, i, right, j) -> {
            BytesColumn a = (BytesColumn) left;
            BytesColumn b = (BytesColumn) right;
            int second = (int) secondHalves.applyAsLong(
                    words.read(a.bytes(), a.start(i) + Long.BYTES), words.read(b.bytes(), b.start(j) + Long.BYTES));
            return second != 0
                    ? second
                    : Long.compareUnsigned(words.read(a.bytes(), a.start(i)), words.read(b.bytes(), b.start(j)));
        };
    }

    private static ValueComparator nullsLast(ValueComparator values) {
        return (left, i, right, j) -> ColumnLoops.isNull(left, i) || ColumnLoops.isNull(right, j)
                ? Boolean.compare(ColumnLoops.isNull(left, i), ColumnLoops.isNull(right, j))
                : values.compare(ColumnLoops.valuesOf(left), i, ColumnLoops.valuesOf(right), j);
    }

    private static ValueComparator lists(List<ValueComparator> children) {
        return (left, i, right, j) -> {
            ListColumn a = (ListColumn) left;
            ListColumn b = (ListColumn) right;
            for (int x = a.start(i), y = b.start(j); x < a.end(i) && y < b.end(j); x++, y++) {
                for (int child = 0; child < children.size(); child++) {
                    int order = children.get(child).compare(a.child(child), x, b.child(child), y);
                    if (order != 0) {
                        return order;
                    }
                }
            }
            return Integer.compare(a.end(i) - a.start(i), b.end(j) - b.start(j));
        };
    }
}
