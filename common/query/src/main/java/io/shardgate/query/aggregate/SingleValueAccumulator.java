package io.shardgate.query.aggregate;

import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.query.plan.StepMemoryLimit;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;

/**
 * The accumulator of {@code any}, {@code anyLast}, {@code min}, {@code max}, {@code argMin} and {@code argMax}, which
 * all keep the value of one row for each group.
 */
final class SingleValueAccumulator implements Accumulator {
    private static final int NONE = -1;

    private final DataType type;
    private final AggregateFunction function;
    private final ValueComparator comparator;

    /**
     * Every value that has been its group's best, and in {@code keys} its key. Columns can only be appended to, so
     * beaten values stay until {@link #forgetBeaten} runs.
     */
    private Column values;

    private Column keys;

    /** For each group, the index of its current best in {@code values} and {@code keys}. */
    private final IntList best = new IntArrayList();

    SingleValueAccumulator(DataType type, DataType keyType, AggregateFunction function) {
        this.type = type;
        this.function = function;
        comparator = ValueComparator.of(keyType);
        values = type.baseType().newColumn();
        keys = keyType.newColumn();
    }

    @Override
    public void add(List<Column> arguments, int[] groupOfRow, int groups) {
        while (best.size() < groups) {
            best.add(NONE);
        }
        Column key = arguments.get(arguments.size() - 1);
        for (int row = 0; row < groupOfRow.length; row++) {
            int group = groupOfRow[row];
            if (group != NO_GROUP && (best.getInt(group) == NONE || beats(key, row, best.getInt(group)))) {
                best.set(group, values.size());
                values.appendRange(arguments.get(0), row, row + 1);
                keys.appendRange(key, row, row + 1);
            }
        }
        if (values.size() > 2 * groups) {
            forgetBeaten();
        }
        StepMemoryLimit.check(values.byteSize() + keys.byteSize());
    }

    @Override
    public Column result(int groups) {
        Column result = type.newColumn();
        Column present = result instanceof NullableColumn nullable ? nullable.values() : result;
        for (int group = 0; group < groups; group++) {
            int at = group < best.size() ? best.getInt(group) : NONE;
            if (at == NONE) {
                type.appendDefault(result);
            } else {
                present.appendRange(values, at, at + 1);
            }
        }
        return result;
    }

    /** Returns whether a row should replace the one that is kept. A NaN loses to any number. */
    private boolean beats(Column key, int row, int kept) {
        if (function == AggregateFunction.ANY || function == AggregateFunction.ANY_LAST) {
            return function == AggregateFunction.ANY_LAST;
        }
        int order = comparator.compare(key, row, keys, kept);
        if (order == ValueComparator.UNORDERED) {
            return comparator.compare(key, row, key, row) == 0;
        }
        boolean wantsLeast = function == AggregateFunction.MIN || function == AggregateFunction.ARG_MIN;
        return wantsLeast ? order < 0 : order > 0;
    }

    private void forgetBeaten() {
        int[] kept = new int[best.size()];
        int count = 0;
        for (int group = 0; group < best.size(); group++) {
            if (best.getInt(group) != NONE) {
                kept[count] = best.set(group, count);
                count++;
            }
        }
        values = values.gather(kept, 0, count);
        keys = keys.gather(kept, 0, count);
    }
}
