package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rule of CollapsingMergeTree. A row with the sign 1 is a state, and one with -1 cancels a state. As in ClickHouse,
 * what is left of a key's rows depends on how many of each kind there are:
 *
 * <ul>
 *   <li>more states: the last state;
 *   <li>more cancellations: the first cancellation;
 *   <li>as many of each, ending in a state: the first cancellation and the last state;
 *   <li>as many of each, ending in a cancellation: nothing.
 * </ul>
 *
 * The rows that are left do not tell those numbers, so a stream carries them from block to block.
 */
public final class CollapsingRule implements CollapseRule {
    private static final int NO_ROW = -1;

    private final String sign;

    public CollapsingRule(Field sign) {
        EngineColumns.checkType("sign", sign, SimpleType.INT8);
        this.sign = sign.name();
    }

    @Override
    public Collapser open(List<Field> fields, Function<Block, SortKeys> keys) {
        return new SignCounter(fields, keys);
    }

    @Override
    public Block withoutDeleteMarkers(Block collapsed) {
        return EngineColumns.rowsWith(collapsed, sign, 1);
    }

    @Override
    public boolean reads(String column) {
        return column.equals(sign);
    }

    @Override
    public boolean lastRowWins() {
        return true;
    }

    private final class SignCounter implements Collapser {
        private final Function<Block, SortKeys> keysOf;

        /** The current key's first cancellation and last state. They become the first rows of the next block. */
        private Block pending;

        private int firstCancellation = NO_ROW;
        private int lastState = NO_ROW;
        private long sumOfSigns;
        private boolean endsInState;

        SignCounter(List<Field> fields, Function<Block, SortKeys> keysOf) {
            this.keysOf = keysOf;
            pending = Block.empty(fields);
        }

        @Override
        public Block add(Block sorted) {
            Block rows = pending.rows() == 0 ? sorted : Block.concat(List.of(pending, sorted));
            SortKeys keys = keysOf.apply(rows);
            LongColumn signs = (LongColumn) rows.column(sign);
            IntArrayList kept = new IntArrayList();
            for (int row = pending.rows(); row < rows.rows(); row++) {
                if (row > 0 && keys.compare(row, keys, row - 1) != 0) {
                    endKey(kept);
                }
                endsInState = signs.get(row) > 0;
                sumOfSigns += endsInState ? 1 : -1;
                if (endsInState) {
                    lastState = row;
                } else if (firstCancellation == NO_ROW) {
                    firstCancellation = row;
                }
            }
            int[] held = IntStream.of(firstCancellation, lastState)
                    .filter(row -> row != NO_ROW)
                    .toArray();
            pending = rows.gather(held, 0, held.length);
            firstCancellation = firstCancellation == NO_ROW ? NO_ROW : 0;
            lastState = lastState == NO_ROW ? NO_ROW : held.length - 1;
            return rows.gather(kept.elements(), 0, kept.size());
        }

        @Override
        public @Nullable Block flush() {
            IntArrayList kept = new IntArrayList();
            endKey(kept);
            Block last = pending.gather(kept.elements(), 0, kept.size());
            pending = Block.empty(last.fields());
            return last.rows() == 0 ? null : last;
        }

        private void endKey(IntArrayList kept) {
            boolean replacesEarlierState = sumOfSigns == 0 && endsInState;
            if (sumOfSigns < 0 || replacesEarlierState) {
                kept.add(firstCancellation);
            }
            if (sumOfSigns > 0 || replacesEarlierState) {
                kept.add(lastState);
            }
            firstCancellation = NO_ROW;
            lastState = NO_ROW;
            sumOfSigns = 0;
            endsInState = false;
        }
    }
}
