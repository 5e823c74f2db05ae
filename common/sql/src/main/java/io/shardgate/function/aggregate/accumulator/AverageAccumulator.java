package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.type.DataType;

/** The accumulator of {@code avg}. Its state is the count as a VarUInt, followed by the state of {@code sum}. */
public final class AverageAccumulator extends ForwardingAccumulator {
    private final Column total;
    private final RealReader reader;
    private long count;

    /** @param reader reads values of {@code sumType} */
    public AverageAccumulator(DataType sumType, RealReader reader) {
        super(new FoldAccumulator(FoldAccumulator.Operator.SUM, sumType));
        total = sumType.newColumn();
        this.reader = reader;
    }

    @Override
    public void add(Column[] arguments, int row) {
        count++;
        super.add(arguments, row);
    }

    @Override
    public void merge(ByteReader state) {
        count += state.readVarUInt();
        super.merge(state);
    }

    @Override
    public void write(ByteWriter state) {
        state.writeVarUInt(count);
        super.write(state);
    }

    @Override
    public void appendResult(Column into) {
        total.truncate(0);
        super.appendResult(total);
        ((LongColumn) into).appendDouble(reader.read(total, 0) / count);
    }

    @Override
    public void reset() {
        count = 0;
        super.reset();
    }
}
