package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.NumericValues;

/**
 * The accumulator of variances and standard deviations. Its state is the count as a VarUInt, then the mean and the sum
 * of squared deviations from it as doubles. Unlike a plain sum of squares, those keep their precision far from zero.
 */
public final class VarianceAccumulator implements Accumulator {
    private final RealReader reader;
    private final boolean ofSample;
    private final boolean takesRoot;
    private long count;
    private double mean;
    private double squares;

    public VarianceAccumulator(RealReader reader, boolean ofSample, boolean takesRoot) {
        this.reader = reader;
        this.ofSample = ofSample;
        this.takesRoot = takesRoot;
    }

    @Override
    public void add(Column[] arguments, int row) {
        combine(1, reader.read(arguments[0], row), 0);
    }

    @Override
    public void merge(ByteReader state) {
        combine(
                state.readVarUInt(),
                NumericValues.toDouble(state.readLong()),
                NumericValues.toDouble(state.readLong()));
    }

    @Override
    public void write(ByteWriter state) {
        state.writeVarUInt(count);
        state.writeLong(NumericValues.toBits(mean));
        state.writeLong(NumericValues.toBits(squares));
    }

    @Override
    public void appendResult(Column into) {
        long degreesOfFreedom = ofSample ? count - 1 : count;
        double variance = degreesOfFreedom > 0 ? squares / degreesOfFreedom : Double.NaN;
        ((LongColumn) into).appendDouble(takesRoot ? Math.sqrt(variance) : variance);
    }

    @Override
    public boolean isEmpty() {
        return count == 0;
    }

    @Override
    public void reset() {
        count = 0;
        mean = 0;
        squares = 0;
    }

    private void combine(long otherCount, double otherMean, double otherSquares) {
        double distance = otherMean - mean;
        double share = (double) otherCount / (count + otherCount);
        squares += otherSquares + distance * count * distance * share;
        mean += distance * share;
        count += otherCount;
    }
}
