package io.shardgate.wire;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.data.LongColumn;

/**
 * How the shard weights brought a piece to its shard.
 *
 * @param epoch that of the weights
 * @param keys each row's sharding key, while a try of the block may have been routed by other weights; else none
 */
public record Placement(Mode mode, int epoch, LongColumn keys) {
    private static final LongColumn NO_KEYS = new LongColumn(new long[0]);

    public static final Placement FIXED = new Placement(Mode.FIXED, 0);

    /** Stored by name. */
    public enum Mode {
        /** The weights played no part, or a retry is not known by a block ID. */
        FIXED,
        /** The rows were acknowledged, so they must be stored however late they come. */
        BACKGROUND,
        /** Nobody was promised the rows, so a shard turns them away once it knows of newer weights. */
        FOREGROUND
    }

    public Placement(Mode mode, int epoch) {
        this(mode, epoch, NO_KEYS);
    }

    public Placement withoutKeys() {
        return new Placement(mode, epoch);
    }

    Placement gather(int[] chosen, int from, int to) {
        return keys.size() == 0 ? this : new Placement(mode, epoch, keys.gather(chosen, from, to));
    }

    void write(ByteWriter out) {
        out.writeString(mode.name());
        out.writeCount(epoch);
        out.writeCount(keys.size());
        ColumnCodec.write(keys, out);
    }

    static Placement read(ByteReader in, int rows) {
        return new Placement(in.readName(Mode.class), in.readCountUpTo(Integer.MAX_VALUE), (LongColumn)
                ColumnCodec.read(NO_KEYS, in.readCountUpTo(rows), in));
    }
}
