package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.function.kernel.NumericValues;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.doubles.DoubleArrays;

/**
 * A bounded summary of many numbers, as sorted points that each stand for as many numbers as their weight. It is exact
 * for up to {@link #MAX_POINTS} distinct numbers. Beyond that, neighbours are replaced with their weighted mean, as in
 * a t-digest with a uniform scale. No such point stands for more than 1/2048 of the numbers.
 *
 * <p>ClickHouse keeps a random sample instead, but here a retry must compute the same state again.
 */
final class QuantileDigest {
    private static final int MAX_POINTS = 8192;

    private final DoubleArrayList values = new DoubleArrayList();
    private final DoubleArrayList weights = new DoubleArrayList();
    private double totalWeight;

    void add(double value, double weight) {
        if (Double.isNaN(value) || weight < 1) {
            return;
        }
        values.add(value);
        weights.add(weight);
        totalWeight += weight;
        if (values.size() == 2 * MAX_POINTS) {
            compact();
        }
    }

    void merge(ByteReader state) {
        for (int left = state.readVarUIntUpTo(MAX_POINTS); left > 0; left--) {
            add(NumericValues.toDouble(state.readLong()), (double) state.readVarUInt());
        }
    }

    void write(ByteWriter state) {
        compact();
        state.writeVarUInt(values.size());
        for (int i = 0; i < values.size(); i++) {
            state.writeLong(NumericValues.toBits(values.getDouble(i)));
            state.writeVarUInt((long) weights.getDouble(i));
        }
    }

    double totalWeight() {
        return totalWeight;
    }

    /** The number that has {@code rank} numbers before it, or else the greatest. Call {@link #compact} first. */
    double valueAt(double rank) {
        int point = 0;
        double through = weights.getDouble(0);
        while (through <= rank && point + 1 < values.size()) {
            through += weights.getDouble(++point);
        }
        return values.getDouble(point);
    }

    void reset() {
        values.clear();
        weights.clear();
        totalWeight = 0;
    }

    long byteSize() {
        return 2L * Double.BYTES * values.size();
    }

    /** Sorts the points, and leaves at most {@link #MAX_POINTS}. */
    void compact() {
        DoubleArrays.quickSort(values.elements(), weights.elements(), 0, values.size());
        joinNeighbours(0);
        if (values.size() > MAX_POINTS) {
            // Any two neighbours that stay apart weigh more than this, so about half of MAX_POINTS are left at most.
            joinNeighbours(4 * totalWeight / MAX_POINTS);
        }
    }

    /** Joins equal points, and others up to the given weight. The least and the greatest number stay exact. */
    private void joinNeighbours(double maxWeight) {
        double[] value = values.elements();
        double[] weight = weights.elements();
        int last = 0;
        for (int next = 1; next < values.size(); next++) {
            double joined = weight[last] + weight[next];
            if (value[next] == value[last]) {
                weight[last] = joined;
            } else if (joined <= maxWeight && last > 0 && next + 1 < values.size()) {
                double mean = value[last] * (weight[last] / joined) + value[next] * (weight[next] / joined);
                value[last] = Math.max(value[last], Math.min(mean, value[next]));
                weight[last] = joined;
            } else {
                last++;
                value[last] = value[next];
                weight[last] = weight[next];
            }
        }
        values.size(Math.min(values.size(), last + 1));
        weights.size(values.size());
    }
}
