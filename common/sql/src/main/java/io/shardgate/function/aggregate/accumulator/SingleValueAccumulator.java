package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The accumulator of {@code any}, {@code anyLast}, {@code min}, {@code max}, {@code argMin} and {@code argMax}. Each
 * keeps the arguments of one row, which are its state. The result is the first argument, and rows compete by the last.
 */
public final class SingleValueAccumulator implements Accumulator {
    /** Which row is kept. */
    @FunctionalInterface
    public interface Choice {
        Choice FIRST = (key, row, kept) -> false;
        Choice LAST = (key, row, kept) -> true;

        /** Whether a later row replaces the one row of {@code kept}. */
        boolean replaces(Column key, int row, Column kept);

        /** Chooses the least key if {@code sign} is -1, and the greatest if it is 1. A NaN loses to any number. */
        static Choice extreme(DataType keyType, int sign) {
            ValueComparator comparator = ValueComparator.of(keyType);
            return (key, row, kept) -> {
                int order = comparator.compare(key, row, kept, 0);
                return order == ValueComparator.UNORDERED ? comparator.compare(key, row, key, row) == 0 : order == sign;
            };
        }
    }

    private final List<DataType> types;
    private final Choice choice;
    private final Column[] kept;

    /** The row of a state that is being merged. Most accumulators merge none, so it is allocated on demand. */
    private Column @Nullable [] merged;

    public SingleValueAccumulator(List<DataType> types, Choice choice) {
        this.types = types;
        this.choice = choice;
        kept = ValueCodec.newColumns(types);
    }

    @Override
    public void add(Column[] arguments, int row) {
        int key = kept.length - 1;
        if (isEmpty() || choice.replaces(arguments[key], row, kept[key])) {
            for (int i = 0; i < kept.length; i++) {
                kept[i].truncate(0);
                kept[i].appendRange(arguments[i], row, row + 1);
            }
        }
    }

    @Override
    public void merge(ByteReader state) {
        if (merged == null) {
            merged = ValueCodec.newColumns(types);
        }
        ValueCodec.readRow(state, merged);
        add(merged, 0);
    }

    @Override
    public void write(ByteWriter state) {
        ValueCodec.write(kept, kept.length, 0, state);
    }

    @Override
    public void appendResult(Column into) {
        if (isEmpty()) {
            types.get(0).appendDefault(into);
        } else {
            into.appendRange(kept[0], 0, 1);
        }
    }

    @Override
    public boolean isEmpty() {
        return kept[0].size() == 0;
    }

    @Override
    public void reset() {
        for (Column column : kept) {
            column.truncate(0);
        }
    }

    @Override
    public long byteSize() {
        return kept[0].byteSize() + (kept.length > 1 ? kept[1].byteSize() : 0);
    }
}
