package io.shardgate.cluster;

import io.shardgate.block.RowGrouping;
import io.shardgate.column.LongColumn;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Maps sharding keys to shards by ClickHouse's rule. A key, read as an unsigned number, modulo the total weight gives a
 * slot, and each shard owns as many consecutive slots as its weight.
 */
public final class ShardSlots {
    /** The index of each slot's shard, which is its number minus one. */
    private final int[] ownerOfSlot;

    private final List<Integer> weights;

    public ShardSlots(List<Integer> weights) {
        this.weights = weights;
        ownerOfSlot = IntStream.range(0, weights.size())
                .flatMap(shard -> IntStream.generate(() -> shard).limit(weights.get(shard)))
                .toArray();
    }

    /**
     * Reads keys as unsigned 64-bit numbers. As in ClickHouse, a narrower signed key is sign-extended only to 32 bits.
     */
    public static LongColumn toUnsigned(LongColumn keys, DataType type) {
        if (unsignedTypeOf(type) == SimpleType.UINT64) {
            return keys;
        }
        long[] widened = new long[keys.size()];
        Arrays.setAll(widened, row -> keys.get(row) & 0xFFFF_FFFFL);
        return new LongColumn(widened);
    }

    /** The type whose wrapping cast does to a key what {@link #toUnsigned} does. */
    public static SimpleType unsignedTypeOf(DataType key) {
        DataType type = key.withoutLowCardinality();
        return type == SimpleType.UINT64 || type == SimpleType.INT64 ? SimpleType.UINT64 : SimpleType.UINT32;
    }

    public List<Integer> weights() {
        return weights;
    }

    public int shardCount() {
        return weights.size();
    }

    /** The number of the shard that owns an unsigned key. Numbers start at 1. */
    public int shardOf(long key) {
        return ownerOfSlot[(int) Long.remainderUnsigned(key, ownerOfSlot.length)] + 1;
    }

    /** Groups the rows by the shard of their unsigned keys. Group 0 is shard 1. */
    public RowGrouping groupByShard(LongColumn keys) {
        int[] shardOfRow = new int[keys.size()];
        for (int row = 0; row < shardOfRow.length; row++) {
            shardOfRow[row] = shardOf(keys.get(row)) - 1;
        }
        return new RowGrouping(shardOfRow, shardCount());
    }
}
