package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;

/**
 * The accumulator of {@code -Distinct}, and so of {@code uniqExact} and {@code groupUniqArray}. It collects the
 * distinct rows, and aggregates them when the result is needed. Its state is a count as a VarUInt, followed by that
 * many rows, each after its length.
 */
public final class DistinctAccumulator implements Accumulator {
    private final Accumulator nested;
    private final int limit;
    private final DistinctRows rows = new DistinctRows();
    private final Column[] oneRow;

    /** @param limit the most rows to keep; later ones are ignored */
    public DistinctAccumulator(Accumulator nested, List<DataType> types, int limit) {
        this.nested = nested;
        this.limit = limit;
        oneRow = ValueCodec.newColumns(types);
    }

    @Override
    public void add(Column[] arguments, int row) {
        if (rows.size() < limit) {
            rows.add(arguments, oneRow.length, row);
        }
    }

    @Override
    public void merge(ByteReader state) {
        for (int left = state.readVarUIntUpTo(state.remaining()); left > 0; left--) {
            if (rows.size() < limit) {
                rows.add(state);
            } else {
                state.consume(state.readVarUInt());
            }
        }
    }

    @Override
    public void write(ByteWriter state) {
        state.writeVarUInt(rows.size());
        IntList order = rows.inCanonicalOrder();
        for (int i = 0; i < order.size(); i++) {
            rows.write(order.getInt(i), state);
        }
    }

    @Override
    public void appendResult(Column into) {
        for (int number = 0; number < rows.size(); number++) {
            for (Column column : oneRow) {
                column.truncate(0);
            }
            rows.appendTo(oneRow, number);
            nested.add(oneRow, 0);
        }
        nested.appendResult(into);
        nested.reset();
    }

    @Override
    public boolean isEmpty() {
        return rows.size() == 0;
    }

    @Override
    public void reset() {
        rows.reset();
    }

    @Override
    public long byteSize() {
        return rows.byteSize();
    }
}
