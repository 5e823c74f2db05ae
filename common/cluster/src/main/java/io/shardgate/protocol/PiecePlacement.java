package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.LongColumn;

/**
 * How the shard weights routed a piece. A shard needs this to recognise a retry across a change of the weights.
 *
 * @param epoch the epoch of the weights
 * @param keys each row's sharding key, if another try of the block may have been routed by other weights. Otherwise it
 *     is empty.
 */
public record PiecePlacement(Mode mode, int epoch, LongColumn keys) {
    private static final LongColumn NO_KEYS = new LongColumn(new long[0]);

    public static final PiecePlacement FIXED = new PiecePlacement(Mode.FIXED, 0);

    /** What a shard does with a piece of an older epoch. The constants' names are stored, so they must not change. */
    public enum Mode {
        /** It stores the piece, because the weights did not choose the shard or no block ID depends on them. */
        FIXED,
        /** The rows were acknowledged, so they must be stored however late they come. */
        BACKGROUND,
        /** The rows have not been acknowledged, so a shard rejects them once it knows of newer weights. */
        FOREGROUND
    }

    public PiecePlacement(Mode mode, int epoch) {
        this(mode, epoch, NO_KEYS);
    }

    /** The epoch for which the piece's block IDs are recorded. */
    public int epochOfIds() {
        return mode == Mode.FIXED ? 0 : epoch;
    }

    PiecePlacement withoutKeys() {
        return new PiecePlacement(mode, epoch);
    }

    PiecePlacement gather(int[] chosen, int from, int to) {
        return keys.size() == 0 ? this : new PiecePlacement(mode, epoch, keys.gather(chosen, from, to));
    }

    void write(ByteWriter out) {
        out.writeString(mode.name());
        out.writeVarUInt(epoch);
        out.writeVarUInt(keys.size());
        ColumnCodecSelector.NUMBERS.write(keys, out);
    }

    static PiecePlacement read(ByteReader in, int rows) {
        return new PiecePlacement(in.readEnum(Mode.class), in.readVarUIntUpTo(Integer.MAX_VALUE), (LongColumn)
                ColumnCodecSelector.NUMBERS.read(in.readVarUIntUpTo(rows), in));
    }
}
