package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.type.DataType;
import java.util.stream.IntStream;

/**
 * The accumulator of {@code groupArray} and {@code groupArrayLast}. Its state is a count as a VarUInt, followed by that
 * many values in the order of their rows.
 */
public class GroupArrayAccumulator implements Accumulator {
    public static final int NO_LIMIT = Integer.MAX_VALUE;

    private final int limit;
    private final boolean keepsLast;

    /** If the last values are kept, this may also hold up to {@link #limit} earlier ones. */
    private Column values;

    public GroupArrayAccumulator(DataType type, int limit, boolean keepsLast) {
        this.limit = limit;
        this.keepsLast = keepsLast;
        values = type.newColumn();
    }

    @Override
    public final void add(Column[] arguments, int row) {
        values.appendRange(arguments[0], row, row + 1);
        dropSurplus();
    }

    @Override
    public final void merge(ByteReader state) {
        for (int left = state.readVarUIntUpTo(state.remaining()); left > 0; left--) {
            ValueCodec.read(state, values);
        }
        dropSurplus();
    }

    @Override
    public final void write(ByteWriter state) {
        state.writeVarUInt(values.size() - firstKept());
        for (int i = firstKept(); i < values.size(); i++) {
            ValueCodec.write(values, i, state);
        }
    }

    @Override
    public void appendResult(Column into) {
        ListColumn arrays = (ListColumn) into;
        arrays.child(0).appendRange(values, firstKept(), values.size());
        arrays.endRow();
    }

    @Override
    public final boolean isEmpty() {
        return values.size() == 0;
    }

    @Override
    public final void reset() {
        values.truncate(0);
    }

    @Override
    public final long byteSize() {
        return values.byteSize();
    }

    final Column values() {
        return values;
    }

    private int firstKept() {
        return Math.max(0, values.size() - limit);
    }

    private void dropSurplus() {
        if (!keepsLast && values.size() > limit) {
            values.truncate(limit);
        } else if (firstKept() > limit) {
            values = values.gather(IntStream.range(firstKept(), values.size()).toArray(), 0, limit);
        }
    }
}
