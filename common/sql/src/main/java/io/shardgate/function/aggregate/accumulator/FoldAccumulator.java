package io.shardgate.function.aggregate.accumulator;

import static io.shardgate.type.WideIntegerType.carryOf;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.util.Arrays;

/**
 * The accumulator of sums and of the {@code groupBit} functions, which fold their numbers into one of the result's
 * type. Its state is that number. Integers and decimals wrap around, as in ClickHouse, so a merge never fails.
 */
public final class FoldAccumulator implements Accumulator {
    public enum Operator {
        SUM,
        AND,
        OR,
        XOR
    }

    private final Operator operator;
    private final DataType type;
    private final boolean isFloat;

    /** The number so far, with the least significant word first. A float has one word, the bits of a double. */
    private final long[] words;

    private boolean isEmpty;
    private long carry;

    /** @param type the result's type, which is as wide as the argument's or, for a decimal, may be wider */
    public FoldAccumulator(Operator operator, DataType type) {
        this.operator = operator;
        this.type = type;
        isFloat = TypeTraits.isFloat(type);
        int width = type instanceof DecimalType decimal
                ? decimal.width()
                : type instanceof WideIntegerType wide ? wide.width() : 0;
        words = new long[Math.max(1, width / Long.BYTES)];
        reset();
    }

    @Override
    public void add(Column[] arguments, int row) {
        if (arguments[0] instanceof BytesColumn wide) {
            for (int i = 0; i < words.length; i++) {
                fold(i, LittleEndian.readLong(wide.bytes(), wide.start(row) + i * Long.BYTES));
            }
        } else {
            long value = ((LongColumn) arguments[0]).get(row);
            for (int i = 0; i < words.length; i++) {
                fold(i, i == 0 ? value : value >> (Long.SIZE - 1));
            }
        }
    }

    @Override
    public void merge(ByteReader state) {
        for (int i = 0; i < words.length; i++) {
            fold(i, state.readLong());
        }
    }

    @Override
    public void write(ByteWriter state) {
        for (long word : words) {
            state.writeLong(word);
        }
    }

    @Override
    public void appendResult(Column into) {
        if (into instanceof BytesColumn wide) {
            int start = wide.beginValue(wide.fixedWidth());
            for (int i = 0; i < words.length; i++) {
                LittleEndian.writeLong(wide.bytes(), start + i * Long.BYTES, words[i]);
            }
            wide.endValue(start + wide.fixedWidth());
        } else if (type instanceof SimpleType simple && simple.isInteger()) {
            ((LongColumn) into).append(NumericValues.wrap(words[0], simple));
        } else {
            boolean isDecimal32 = type instanceof DecimalType decimal && decimal.width() == Integer.BYTES;
            ((LongColumn) into).append(isDecimal32 ? (int) words[0] : words[0]);
        }
    }

    @Override
    public boolean isEmpty() {
        return isEmpty;
    }

    @Override
    public void reset() {
        Arrays.fill(words, operator == Operator.AND ? -1 : 0);
        isEmpty = true;
    }

    /** Folds in one word of a number. The words must come in order, since a sum carries from each to the next. */
    private void fold(int index, long value) {
        isEmpty = false;
        long word = words[index];
        words[index] = switch (operator) {
            case AND -> word & value;
            case OR -> word | value;
            case XOR -> word ^ value;
            case SUM ->
                isFloat
                        ? NumericValues.toBits(NumericValues.toDouble(word) + NumericValues.toDouble(value), type)
                        : word + value + (index == 0 ? 0 : carry);
        };
        carry = carryOf(word, value, words[index]);
    }
}
