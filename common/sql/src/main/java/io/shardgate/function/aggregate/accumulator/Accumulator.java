package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;

/**
 * The state of an aggregate function for one group of rows. It keeps its buffers when it is reset, so that one
 * accumulator can serve many groups in turn without allocating. The same calls always give the same state.
 */
public interface Accumulator {
    /** Adds one row. The accumulator copies what it keeps, and does not hold on to the columns. */
    void add(Column[] arguments, int row);

    /** Adds the rows behind a state that {@link #write} wrote, and reads exactly that state's bytes. */
    void merge(ByteReader state);

    /** Writes the state, which must not be empty. */
    void write(ByteWriter state);

    void appendResult(Column into);

    /** Whether no row has counted so far. */
    boolean isEmpty();

    void reset();

    /** Roughly the bytes that have been allocated for the rows so far, beyond the accumulator's own fields. */
    default long byteSize() {
        return 0;
    }
}
