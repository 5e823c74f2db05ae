package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;

/** The accumulator of {@code count}. Its state is the count as a VarUInt. */
public final class CountAccumulator implements Accumulator {
    private long count;

    @Override
    public void add(Column[] arguments, int row) {
        count++;
    }

    @Override
    public void merge(ByteReader state) {
        count += state.readVarUInt();
    }

    @Override
    public void write(ByteWriter state) {
        state.writeVarUInt(count);
    }

    @Override
    public void appendResult(Column into) {
        ((LongColumn) into).append(count);
    }

    @Override
    public boolean isEmpty() {
        return count == 0;
    }

    @Override
    public void reset() {
        count = 0;
    }
}
