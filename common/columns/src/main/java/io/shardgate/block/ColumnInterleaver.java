package io.shardgate.block;

import io.shardgate.column.Column;
import io.shardgate.type.DataType;
import java.util.BitSet;

/** Builds one column from two, taking each row from one or the other as a bitmap says. */
public final class ColumnInterleaver {
    private ColumnInterleaver() {}

    /** Returns a column with the values of {@code chosen} at the given rows and those of {@code others} at the rest. */
    public static Column interleave(DataType type, BitSet rows, Column chosen, Column others) {
        if (others.size() == 0) {
            return chosen;
        }
        Column result = type.newColumn();
        int total = chosen.size() + others.size();
        int taken = 0;
        for (int row = 0; row < total; ) {
            int start = rows.nextSetBit(row) < 0 ? total : rows.nextSetBit(row);
            int end = rows.nextClearBit(start);
            result.appendRange(others, row - taken, start - taken);
            result.appendRange(chosen, taken, taken + end - start);
            taken += end - start;
            row = end;
        }
        return result;
    }

    /** The rows below {@code total} that are not among the given ones. */
    public static int[] complement(BitSet rows, int total) {
        BitSet others = (BitSet) rows.clone();
        others.flip(0, total);
        return others.stream().toArray();
    }
}
