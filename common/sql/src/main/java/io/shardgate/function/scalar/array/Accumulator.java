package io.shardgate.function.scalar.array;

import io.shardgate.binary.BigEndian;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.WideIntegerType;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A running sum of numbers of one type, which allocates nothing as it adds. It starts at 0. */
interface Accumulator {
    /** The type is Float64, an integer, or a decimal of more than 18 digits. */
    static Accumulator of(DataType type) {
        if (type instanceof DecimalType decimal) {
            return new Wide(type, decimal.width(), true, BigInteger.TEN.pow(decimal.precision()));
        } else if (type instanceof WideIntegerType wide) {
            return new Wide(type, wide.width(), wide.isSigned(), null);
        }
        return new Narrow(type);
    }

    void clear();

    /** @param row the row that an overflow is reported for */
    void add(Column numbers, int index, int row);

    void negate();

    boolean isNegative();

    void appendTo(Column column);

    /** Holds the sum as a {@link LongColumn} would. */
    final class Narrow implements Accumulator {
        private final boolean isFloat;
        private final boolean signed;
        private long sum;

        private Narrow(DataType type) {
            isFloat = TypeTraits.isFloat(type);
            signed = NumericValues.isSigned(type);
        }

        @Override
        public void clear() {
            sum = 0;
        }

        @Override
        public void add(Column numbers, int index, int row) {
            long value = ((LongColumn) numbers).get(index);
            sum = isFloat
                    ? NumericValues.toBits(NumericValues.toDouble(sum) + NumericValues.toDouble(value))
                    : sum + value;
        }

        @Override
        public void negate() {
            sum = isFloat ? sum ^ Long.MIN_VALUE : -sum;
        }

        @Override
        public boolean isNegative() {
            return isFloat ? NumericValues.toDouble(sum) < 0 : signed && sum < 0;
        }

        @Override
        public void appendTo(Column column) {
            ((LongColumn) column).append(sum);
        }
    }

    /** Holds the sum in two's complement, the least significant word first. */
    final class Wide implements Accumulator {
        /** A decimal whose top word is smaller than this is well within its precision. */
        private static final long SAFE_TOP_WORD = 1L << 56;

        private final DataType type;
        private final boolean signed;
        private final @Nullable BigInteger limit;
        private final long[] words;

        private Wide(DataType type, int width, boolean signed, @Nullable BigInteger limit) {
            this.type = type;
            this.signed = signed;
            this.limit = limit;
            words = new long[width / Long.BYTES];
        }

        @Override
        public void clear() {
            Arrays.fill(words, 0);
        }

        @Override
        public void add(Column numbers, int index, int row) {
            BytesColumn values = (BytesColumn) numbers;
            long carry = 0;
            for (int i = 0; i < words.length; i++) {
                long word = LittleEndian.readLong(values.bytes(), values.start(index) + Long.BYTES * i);
                long sum = words[i] + word + carry;
                carry = ((words[i] & word) | ((words[i] | word) & ~sum)) >>> (Long.SIZE - 1);
                words[i] = sum;
            }
            long top = words[words.length - 1];
            if (limit != null
                    && (top > SAFE_TOP_WORD || top < -SAFE_TOP_WORD)
                    && magnitude().compareTo(limit) >= 0) {
                throw RowErrors.overflow(row, type);
            }
        }

        @Override
        public void negate() {
            boolean carry = true;
            for (int i = 0; i < words.length; i++) {
                words[i] = ~words[i] + (carry ? 1 : 0);
                carry &= words[i] == 0;
            }
        }

        @Override
        public boolean isNegative() {
            return signed && words[words.length - 1] < 0;
        }

        @Override
        public void appendTo(Column column) {
            BytesColumn values = (BytesColumn) column;
            int start = values.beginValue(Long.BYTES * words.length);
            for (int i = 0; i < words.length; i++) {
                LittleEndian.writeLong(values.bytes(), start + Long.BYTES * i, words[i]);
            }
            values.endValue(start + Long.BYTES * words.length);
        }

        private BigInteger magnitude() {
            byte[] bytes = new byte[Long.BYTES * words.length];
            for (int i = 0; i < words.length; i++) {
                BigEndian.writeLong(bytes, Long.BYTES * (words.length - 1 - i), words[i]);
            }
            return new BigInteger(bytes).abs();
        }
    }
}
