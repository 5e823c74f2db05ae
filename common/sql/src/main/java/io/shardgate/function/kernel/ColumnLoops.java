package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.DataType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;

/** The loops that build a function's result column. If a row fails, they add its number to the error. */
public final class ColumnLoops {
    /** Writes one row's value. */
    @FunctionalInterface
    public interface RowWriter {
        void write(int row, TextBuffer into);
    }

    /** Appends one row's value. */
    @FunctionalInterface
    public interface RowAppender {
        void append(int row, Column into);
    }

    private ColumnLoops() {}

    /** Computes a long for each row. An {@link ArithmeticException} becomes an error that says the type overflowed. */
    public static LongColumn longs(DataType type, int rows, IntToLongFunction value) {
        long[] values = new long[rows];
        int row = 0;
        try {
            for (; row < rows; row++) {
                values[row] = value.applyAsLong(row);
            }
        } catch (ArithmeticException e) {
            throw RowErrors.overflow(row, type);
        } catch (ShardgateException e) {
            throw RowErrors.inRow(row, e);
        }
        return new LongColumn(values);
    }

    public static LongColumn flags(int rows, IntPredicate test) {
        return longs(UINT8, rows, row -> test.test(row) ? 1 : 0);
    }

    public static BytesColumn strings(int rows, RowWriter writer) {
        BytesColumn strings = new BytesColumn(0);
        TextBuffer text = new TextBuffer();
        for (int row = 0; row < rows; row++) {
            text.clear();
            try {
                writer.write(row, text);
            } catch (ShardgateException e) {
                throw RowErrors.inRow(row, e);
            }
            ExpressionLimits.checkSize(strings.byteSize() + text.end());
            strings.append(text.bytes(), 0, text.end());
        }
        return strings;
    }

    /** Builds a column of any type, a row at a time. */
    public static Column build(DataType type, int rows, RowAppender appender) {
        Column column = type.newColumn();
        for (int row = 0; row < rows; row++) {
            try {
                appender.append(row, column);
            } catch (ShardgateException e) {
                throw RowErrors.inRow(row, e);
            }
            ExpressionLimits.checkSize(column.byteSize());
        }
        return column;
    }

    /** Merges several columns into one. Row {@code i} is the next unused value of the source {@code sourceOf[i]}. */
    public static Column interleave(DataType type, int[] sourceOf, List<Column> sources) {
        Column merged = type.newColumn();
        int[] used = new int[sources.size()];
        int start = 0;
        while (start < sourceOf.length) {
            int source = sourceOf[start];
            int end = start + 1;
            while (end < sourceOf.length && sourceOf[end] == source) {
                end++;
            }
            merged.appendRange(sources.get(source), used[source], used[source] + end - start);
            used[source] += end - start;
            start = end;
        }
        return merged;
    }

    /** Spreads values that were computed only for the non-NULL rows over all rows, with NULL in the others. */
    public static NullableColumn withNulls(DataType type, Column values, BitSet nulls) {
        Column nullable = type.isNullable() ? values : new NullableColumn(values);
        if (nulls.isEmpty()) {
            return (NullableColumn) nullable;
        }
        NullableColumn spread = new NullableColumn(type.baseType().newColumn());
        int used = 0;
        int rows = values.size() + nulls.cardinality();
        for (int row = 0; row < rows; row++) {
            if (nulls.get(row)) {
                spread.appendZero();
            } else {
                spread.appendRange(nullable, used, used + 1);
                used++;
            }
        }
        return spread;
    }

    /** Repeats the one row of a column. */
    public static Column repeat(Column value, int rows) {
        if (value instanceof LongColumn number) {
            long[] values = new long[rows];
            Arrays.fill(values, number.get(0));
            return new LongColumn(values);
        }
        ExpressionLimits.checkSize(value.byteSize() * rows);
        return value.gather(new int[rows], 0, rows);
    }

    /** Returns a column in which every row has the type's default. */
    public static Column defaults(DataType type, int rows) {
        Column value = type.newColumn();
        type.appendDefault(value);
        return repeat(value, rows);
    }

    /** Returns a column whose lists have the same lengths, but take their elements from other columns. */
    public static ListColumn withChildren(ListColumn lists, List<Column> children) {
        int[] offsets = new int[lists.size() + 1];
        Arrays.setAll(offsets, lists::start);
        return new ListColumn(children, offsets);
    }

    /** Returns the values of a Nullable column without its null map, and any other column unchanged. */
    public static Column valuesOf(Column column) {
        return column instanceof NullableColumn nullable ? nullable.values() : column;
    }

    public static boolean isNull(Column column, int row) {
        return column instanceof NullableColumn nullable && nullable.isNull(row);
    }
}
