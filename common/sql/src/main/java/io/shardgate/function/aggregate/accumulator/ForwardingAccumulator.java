package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;

/** Passes every call to another accumulator. A combinator overrides only the calls that it changes. */
public abstract class ForwardingAccumulator implements Accumulator {
    private final Accumulator nested;

    protected ForwardingAccumulator(Accumulator nested) {
        this.nested = nested;
    }

    @Override
    public void add(Column[] arguments, int row) {
        nested.add(arguments, row);
    }

    @Override
    public void merge(ByteReader state) {
        nested.merge(state);
    }

    @Override
    public void write(ByteWriter state) {
        nested.write(state);
    }

    @Override
    public void appendResult(Column into) {
        nested.appendResult(into);
    }

    @Override
    public boolean isEmpty() {
        return nested.isEmpty();
    }

    @Override
    public void reset() {
        nested.reset();
    }

    @Override
    public long byteSize() {
        return nested.byteSize();
    }
}
