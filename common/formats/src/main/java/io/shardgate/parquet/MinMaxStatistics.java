package io.shardgate.parquet;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.parquet.ParquetType.Order;
import java.util.Arrays;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/** Computes the minimum and the maximum of a column chunk, with which readers skip row groups. */
final class MinMaxStatistics {
    private static final int LONGEST = 256;

    private MinMaxStatistics() {}

    /** Sets the minimum and the maximum, unless the chunk has no value, has a NaN, or either would be a long string. */
    static void addTo(Statistics statistics, Column values, ParquetType type) {
        if (values.size() == 0 || type.order() == Order.UNDEFINED) {
            return;
        }
        if (values instanceof BytesColumn strings) {
            addStrings(statistics, strings, type.order());
        } else if (type.order() == Order.FLOATING) {
            addFloats(statistics, (LongColumn) values, type.physical());
        } else {
            addIntegers(statistics, (LongColumn) values, type);
        }
    }

    private static void addIntegers(Statistics statistics, LongColumn numbers, ParquetType type) {
        long flip = type.order() == Order.UNSIGNED ? Long.MIN_VALUE : 0;
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int row = 0; row < numbers.size(); row++) {
            min = Math.min(min, numbers.get(row) ^ flip);
            max = Math.max(max, numbers.get(row) ^ flip);
        }
        statistics.setMin_value(plain(min ^ flip, type.physical())).setMax_value(plain(max ^ flip, type.physical()));
    }

    private static void addFloats(Statistics statistics, LongColumn numbers, Type type) {
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        for (int row = 0; row < numbers.size(); row++) {
            min = Math.min(min, numbers.getDouble(row));
            max = Math.max(max, numbers.getDouble(row));
        }
        if (!Double.isNaN(min)) {
            // Parquet requires a minimum of zero to be written as -0.0, and a maximum as +0.0.
            statistics.setMin_value(plain(Double.doubleToLongBits(min == 0 ? -0.0 : min), type));
            statistics.setMax_value(plain(Double.doubleToLongBits(max == 0 ? 0.0 : max), type));
        }
    }

    private static void addStrings(Statistics statistics, BytesColumn strings, Order order) {
        int min = 0;
        int max = 0;
        for (int row = 1; row < strings.size(); row++) {
            if (compare(strings, row, min, order) < 0) {
                min = row;
            } else if (compare(strings, row, max, order) > 0) {
                max = row;
            }
        }
        if (strings.length(min) <= LONGEST && strings.length(max) <= LONGEST) {
            statistics.setMin_value(Arrays.copyOfRange(strings.bytes(), strings.start(min), strings.end(min)));
            statistics.setMax_value(Arrays.copyOfRange(strings.bytes(), strings.start(max), strings.end(max)));
        }
    }

    private static int compare(BytesColumn strings, int a, int b, Order order) {
        byte[] bytes = strings.bytes();
        if (order == Order.SIGNED && bytes[strings.start(a)] != bytes[strings.start(b)]) {
            return Byte.compare(bytes[strings.start(a)], bytes[strings.start(b)]);
        }
        return Arrays.compareUnsigned(bytes, strings.start(a), strings.end(a), bytes, strings.start(b), strings.end(b));
    }

    private static byte[] plain(long value, Type type) {
        PageBuffer out = new PageBuffer();
        PageEncoder.plain(new LongColumn(new long[] {value}), type, out);
        return Arrays.copyOf(out.array(), out.size());
    }
}
