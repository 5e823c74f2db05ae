package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import io.shardgate.binary.FormatVersion;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;

/**
 * The wrappers that write and read the values of an {@code AggregateFunction} column. An empty state has no bytes. Any
 * other is a version byte, a CRC-32C of the rest, and what its accumulator writes. The checksum also keeps a state of
 * ClickHouse's, which has another form, from being misread.
 */
public final class StateAccumulators {
    private static final int VERSION = 1;
    private static final int HEADER_BYTES = 1 + Integer.BYTES;
    private static final byte[] NO_BYTES = {};

    private StateAccumulators() {}

    /** {@code -State}: gives the state in place of the result. */
    public static Accumulator givingState(Accumulator nested) {
        ByteWriter state = new ByteWriter(0);
        return new ForwardingAccumulator(nested) {
            @Override
            public void appendResult(Column into) {
                state.clear();
                if (!isEmpty()) {
                    state.writeByte(VERSION);
                    state.writeInt(0);
                    write(state);
                    LittleEndian.writeInt(state.array(), 1, Crc32c.of(state.array(), HEADER_BYTES, state.size()));
                }
                ((BytesColumn) into).append(state.array(), 0, state.size());
            }
        };
    }

    /**
     * {@code -Merge}: takes states in place of rows.
     *
     * @param subject names the states in error messages
     */
    public static Accumulator takingStates(Accumulator nested, String subject) {
        ByteReader state = new ByteReader(subject, NO_BYTES);
        return new ForwardingAccumulator(nested) {
            @Override
            public void add(Column[] arguments, int row) {
                BytesColumn states = (BytesColumn) arguments[0];
                if (states.length(row) == 0) {
                    return;
                }
                int version = state.wrap(states.bytes(), states.start(row), states.end(row))
                        .readByte();
                // The checksum comes first, so that foreign bytes are not taken for the work of a newer release.
                state.verifyChecksum();
                FormatVersion.check(subject, version, VERSION);
                merge(state);
                if (state.remaining() > 0) {
                    throw state.damaged("it is longer than a state of this function");
                }
                state.wrap(NO_BYTES, 0, 0);
            }
        };
    }
}
