package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.NumericValues;

/** The accumulator of {@code avgWeighted}. Its state is the weighted sum and the sum of the weights, as doubles. */
public final class WeightedAverageAccumulator implements Accumulator {
    private final RealReader values;
    private final RealReader weights;
    private double weightedSum;
    private double totalWeight;
    private boolean isEmpty = true;

    public WeightedAverageAccumulator(RealReader values, RealReader weights) {
        this.values = values;
        this.weights = weights;
    }

    @Override
    public void add(Column[] arguments, int row) {
        double weight = weights.read(arguments[1], row);
        combine(values.read(arguments[0], row) * weight, weight);
    }

    @Override
    public void merge(ByteReader state) {
        combine(NumericValues.toDouble(state.readLong()), NumericValues.toDouble(state.readLong()));
    }

    @Override
    public void write(ByteWriter state) {
        state.writeLong(NumericValues.toBits(weightedSum));
        state.writeLong(NumericValues.toBits(totalWeight));
    }

    @Override
    public void appendResult(Column into) {
        ((LongColumn) into).appendDouble(weightedSum / totalWeight);
    }

    @Override
    public boolean isEmpty() {
        return isEmpty;
    }

    @Override
    public void reset() {
        weightedSum = 0;
        totalWeight = 0;
        isEmpty = true;
    }

    private void combine(double sum, double weight) {
        weightedSum += sum;
        totalWeight += weight;
        isEmpty = false;
    }
}
