package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.function.Function;

/**
 * The rule of VersionedCollapsingMergeTree. The version is part of the sort key, and a row cancels the latest row of
 * its key that has the other sign. As in ClickHouse, {@code FINAL} shows a row with the sign -1 that has cancelled none.
 */
public final class VersionedCollapsingRule extends CombiningRule {
    /**
     * A stream holds back at most this many rows of one key, as ClickHouse does. Earlier ones wait for the next merge,
     * which leaves sums over the sign right.
     */
    private static final int MAX_OPEN_ROWS = 8192;

    private final String sign;

    public VersionedCollapsingRule(Field sign, Field version) {
        EngineColumns.checkType("sign", sign, SimpleType.INT8);
        EngineColumns.checkVersion(version);
        this.sign = sign.name();
    }

    @Override
    Block combine(Block sorted, SortKeys keys) {
        LongColumn signs = (LongColumn) sorted.column(sign);
        int[] kept = new int[sorted.rows()];
        int count = 0;
        for (int row = 0; row < sorted.rows(); row++) {
            if (count > 0
                    && signs.get(row) != signs.get(kept[count - 1])
                    && keys.compare(row, keys, kept[count - 1]) == 0) {
                count--;
            } else {
                kept[count++] = row;
            }
        }
        return count == sorted.rows() ? sorted : sorted.gather(kept, 0, count);
    }

    @Override
    public boolean reads(String column) {
        return column.equals(sign);
    }

    @Override
    int openRows(Block combined, Function<Block, SortKeys> keysOf) {
        SortKeys keys = keysOf.apply(combined);
        int last = combined.rows() - 1;
        int open = 1;
        while (open <= last && open < MAX_OPEN_ROWS && keys.compare(last - open, keys, last) == 0) {
            open++;
        }
        return open;
    }
}
