package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** The accumulator of the approximate quantile functions. Its state is a {@link QuantileDigest}. */
public final class QuantileAccumulator implements Accumulator, QuantileLevels.Source {
    /** Which of {@code n} sorted numbers, counted from 0, is the quantile. ClickHouse's functions differ in this. */
    public enum Rank {
        /** Between the two around {@code level * (n - 1)}. */
        INTERPOLATED,
        /** The lower of those two. */
        LOWER,
        /** The first with which the numbers so far are at least that share of all. */
        REACHING,
        /** The first with which they are more than that share. */
        EXCEEDING
    }

    /**
     * What one quantile function computes.
     *
     * @param weights reads the second argument, if the function has one
     * @param type the type of each quantile. If it is not a float, {@code values} reads unscaled numbers.
     */
    public record Method(
            RealReader values, @Nullable RealReader weights, Rank rank, DataType type, QuantileLevels levels) {}

    private final Method method;
    private final QuantileDigest digest = new QuantileDigest();

    public QuantileAccumulator(Method method) {
        this.method = method;
    }

    @Override
    public void add(Column[] arguments, int row) {
        RealReader weights = method.weights;
        digest.add(method.values.read(arguments[0], row), weights == null ? 1 : weights.read(arguments[1], row));
    }

    @Override
    public void merge(ByteReader state) {
        digest.merge(state);
    }

    @Override
    public void write(ByteWriter state) {
        digest.write(state);
    }

    @Override
    public void appendResult(Column into) {
        digest.compact();
        method.levels.appendResult(this, into);
    }

    @Override
    public void appendQuantile(double level, Column into) {
        if (isEmpty()) {
            QuantileLevels.appendUndefined(method.type, into);
        } else if (TypeTraits.isFloat(method.type)) {
            ((LongColumn) into).append(NumericValues.toBits(quantile(level), method.type));
        } else if (into instanceof BytesColumn wide) {
            BigInteger unscaled = new BigDecimal(quantile(level)).toBigInteger();
            int start = wide.beginValue(wide.fixedWidth());
            for (int at = 0; at < wide.fixedWidth(); at += Long.BYTES) {
                LittleEndian.writeLong(
                        wide.bytes(),
                        start + at,
                        unscaled.shiftRight(at * Byte.SIZE).longValue());
            }
            wide.endValue(start + wide.fixedWidth());
        } else {
            ((LongColumn) into).append((long) quantile(level));
        }
    }

    @Override
    public boolean isEmpty() {
        return digest.totalWeight() == 0;
    }

    @Override
    public void reset() {
        digest.reset();
    }

    @Override
    public long byteSize() {
        return digest.byteSize();
    }

    private double quantile(double level) {
        double count = digest.totalWeight();
        double position = level * (count - 1);
        double lower = Math.floor(position);
        return switch (method.rank) {
            case INTERPOLATED ->
                position == lower
                        ? digest.valueAt(lower)
                        : digest.valueAt(lower) * (lower + 1 - position)
                                + digest.valueAt(lower + 1) * (position - lower);
            case LOWER -> digest.valueAt(lower);
            case REACHING -> digest.valueAt(Math.ceil(level * count) - 1);
            case EXCEEDING -> digest.valueAt(Math.floor(level * count));
        };
    }
}
