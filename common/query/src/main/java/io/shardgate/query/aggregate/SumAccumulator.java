package io.shardgate.query.aggregate;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * The accumulator of {@code count} and {@code sum}. A sum of integers wraps around at 64 bits, as in ClickHouse. A sum
 * of 64-bit decimals is kept in 128 bits, so it cannot overflow.
 */
final class SumAccumulator implements Accumulator {
    private final DataType type;
    private final AggregateFunction function;
    private final BitSet seen = new BitSet();
    private long[] low = {};
    private long[] high = {};

    SumAccumulator(DataType type, AggregateFunction function) {
        this.type = type;
        this.function = function;
    }

    @Override
    public void add(List<Column> arguments, int[] groupOfRow, int groups) {
        reserve(groups);
        LongColumn values = function == AggregateFunction.SUM ? (LongColumn) arguments.get(0) : null;
        boolean floats = QueryTypes.isFloat(type);
        for (int row = 0; row < groupOfRow.length; row++) {
            int group = groupOfRow[row];
            if (group == NO_GROUP) {
                continue;
            }
            seen.set(group);
            long value = values == null ? 1 : values.get(row);
            if (floats) {
                low[group] =
                        Double.doubleToLongBits(Double.longBitsToDouble(low[group]) + Double.longBitsToDouble(value));
            } else {
                low[group] += value;
                high[group] += (value < 0 ? -1 : 0) + (Long.compareUnsigned(low[group], value) < 0 ? 1 : 0);
            }
        }
    }

    @Override
    public Column result(int groups) {
        reserve(groups);
        Column totals =
                type.baseType() instanceof DecimalType ? wide(groups) : new LongColumn(Arrays.copyOf(low, groups));
        BitSet unseen = (BitSet) seen.clone();
        unseen.flip(0, groups);
        return type.isNullable() ? new NullableColumn(totals, unseen) : totals;
    }

    private Column wide(int groups) {
        ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES * groups).order(ByteOrder.LITTLE_ENDIAN);
        int[] offsets = new int[groups + 1];
        for (int group = 0; group < groups; group++) {
            offsets[group + 1] = bytes.putLong(low[group]).putLong(high[group]).position();
        }
        return new BytesColumn(2 * Long.BYTES, bytes.array(), offsets);
    }

    private void reserve(int groups) {
        if (groups > low.length) {
            low = Arrays.copyOf(low, 2 * groups);
            high = Arrays.copyOf(high, 2 * groups);
        }
    }
}
