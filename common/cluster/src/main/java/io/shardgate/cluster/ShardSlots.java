package io.shardgate.cluster;

import io.shardgate.block.RowGrouping;
import io.shardgate.column.LongColumn;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** ClickHouse's rule: a key, as an unsigned number, modulo the total weight; a shard owns as many slots as its weight. */
public final class ShardSlots {
    /** Shards from 0. */
    private final int[] ownerOfSlot;

    private final List<Integer> weights;

    public ShardSlots(List<Integer> weights) {
        this.weights = weights;
        ownerOfSlot = IntStream.range(0, weights.size())
                .flatMap(shard -> IntStream.generate(() -> shard).limit(weights.get(shard)))
                .toArray();
    }

    /** The keys as unsigned 64-bit numbers. Narrower signed ones widen to Int32, not to Int64, before that. */
    public static LongColumn toUnsigned(LongColumn keys, DataType type) {
        if (type.withoutLowCardinality() == SimpleType.UINT64 || type.withoutLowCardinality() == SimpleType.INT64) {
            return keys;
        }
        long[] widened = new long[keys.size()];
        Arrays.setAll(widened, row -> keys.get(row) & 0xFFFF_FFFFL);
        return new LongColumn(widened);
    }

    public List<Integer> weights() {
        return weights;
    }

    public int shardCount() {
        return weights.size();
    }

    /** The shard, from 1, that owns an unsigned key. */
    public int shardOf(long key) {
        return ownerOfSlot[(int) Long.remainderUnsigned(key, ownerOfSlot.length)] + 1;
    }

    /** The rows by the shard of their unsigned keys; group 0 is shard 1. */
    public RowGrouping groupByShard(LongColumn keys) {
        int[] shardOfRow = new int[keys.size()];
        for (int row = 0; row < shardOfRow.length; row++) {
            shardOfRow[row] = shardOf(keys.get(row)) - 1;
        }
        return new RowGrouping(shardOfRow, shardCount());
    }
}
