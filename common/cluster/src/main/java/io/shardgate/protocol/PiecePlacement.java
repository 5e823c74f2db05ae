package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.LongColumn;

/**
 * How the shard weights brought a piece to its shard.
 *
 * @param epoch that of the weights
 * @param keys each row's sharding key, while a try of the block may have been routed by other weights; else none
 */
public record PiecePlacement(Mode mode, int epoch, LongColumn keys) {
    private static final LongColumn NO_KEYS = new LongColumn(new long[0]);

    public static final PiecePlacement FIXED = new PiecePlacement(Mode.FIXED, 0);

    /** Stored by name. */
    public enum Mode {
        /** The weights played no part, or a retry is not known by a block ID. */
        FIXED,
        /** The rows were acknowledged, so they must be stored however late they come. */
        BACKGROUND,
        /** Nobody was promised the rows, so a shard turns them away once it knows of newer weights. */
        FOREGROUND
    }

    public PiecePlacement(Mode mode, int epoch) {
        this(mode, epoch, NO_KEYS);
    }

    public PiecePlacement withoutKeys() {
        return new PiecePlacement(mode, epoch);
    }

    PiecePlacement gather(int[] chosen, int from, int to) {
        return keys.size() == 0 ? this : new PiecePlacement(mode, epoch, keys.gather(chosen, from, to));
    }

    void write(ByteWriter out) {
        out.writeString(mode.name());
        out.writeVarUInt(epoch);
        out.writeVarUInt(keys.size());
        ColumnCodec.write(keys, out);
    }

    static PiecePlacement read(ByteReader in, int rows) {
        return new PiecePlacement(in.readEnum(Mode.class), in.readVarUIntUpTo(Integer.MAX_VALUE), (LongColumn)
                ColumnCodec.read(NO_KEYS, in.readVarUIntUpTo(rows), in));
    }
}
