package io.shardgate.node.merge;

import static java.util.stream.Collectors.toCollection;

import io.shardgate.block.Block;
import io.shardgate.block.BlockRange;
import io.shardgate.block.BlockSource;
import io.shardgate.collapse.Collapser;
import io.shardgate.parquet.ParquetWriter;
import io.shardgate.schema.LocalTable;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges sorted runs into one sorted stream, in which rows with equal keys keep the order of their runs. Each step
 * looks at the next few rows of every run, and takes those that no unread row can come before. Once about a row group
 * has been taken, it is copied and sorted in one go.
 */
final class MergingBlockSource implements BlockSource {
    /** What one step looks at, in all runs together. */
    private static final long STEP_BYTES = ParquetWriter.GROUP_BYTES / 4;

    private final LocalTable table;
    private final Runnable checkNotCancelled;
    private final List<Cursor> cursors;
    private final Collapser collapser;

    private final class Cursor {
        private final BlockSource run;
        private final List<BlockRange> taken = new ArrayList<>();
        private Block block = Block.empty(fields());
        private SortKeys keys = table.sortKey().keysOf(block);
        private long rowBytes;
        private boolean isExhausted;

        // In the block, the rows from first to next are taken, and the step looks at those from there to end.
        private int first;
        private int next;
        private int end;

        Cursor(BlockSource run) {
            this.run = run;
        }

        boolean hasRows() {
            while (next == block.rows() && !isExhausted) {
                if (first < next) {
                    // The rest is copied, or every run could hold two row groups at once.
                    taken.add(new BlockRange(block.slice(first, next), 0, next - first));
                }
                Block more = run.next();
                isExhausted = more == null;
                block = more == null ? Block.empty(fields()) : more;
                keys = table.sortKey().keysOf(block);
                rowBytes = block.byteSize() / Math.max(1, block.rows()) + 1;
                first = 0;
                next = 0;
            }
            end = (int) Math.min(block.rows(), next + 1 + STEP_BYTES / cursors.size() / rowBytes);
            return !isExhausted;
        }

        int compareEnd(Cursor other) {
            return keys.compare(end - 1, other.keys, other.end - 1);
        }

        /**
         * Takes the rows that sort before the last row of the other cursor's step, and returns how many. If {@code tie}
         * is 1, rows that are equal to it are taken too.
         */
        int takeUpTo(Cursor other, int tie) {
            int from = next;
            for (int to = end; next < to; ) {
                int middle = (next + to) >>> 1;
                if (keys.compare(middle, other.keys, other.end - 1) < tie) {
                    next = middle + 1;
                } else {
                    to = middle;
                }
            }
            return next - from;
        }

        void moveTakenTo(List<BlockRange> ranges) {
            ranges.addAll(taken);
            taken.clear();
            if (first < next) {
                ranges.add(new BlockRange(block, first, next));
                first = next;
            }
        }
    }

    /** @param runs the sorted runs, oldest first, which the caller closes */
    MergingBlockSource(LocalTable table, List<BlockSource> runs, Runnable checkNotCancelled) {
        this.checkNotCancelled = checkNotCancelled;
        this.table = table;
        collapser = table.collapse().open(fields(), table.sortKey()::keysOf);
        cursors = runs.stream().map(Cursor::new).collect(toCollection(ArrayList::new));
    }

    @Override
    public List<Field> fields() {
        return table.columns().fields();
    }

    @Override
    public @Nullable Block next() {
        checkNotCancelled.run();
        takeGroup();
        List<BlockRange> taken = new ArrayList<>();
        cursors.forEach(cursor -> cursor.moveTakenTo(taken));
        cursors.removeIf(cursor -> cursor.isExhausted);
        if (taken.isEmpty()) {
            return collapser.flush();
        }
        Block rows = Block.concatRanges(taken);
        return collapser.add(taken.size() == 1 ? rows : table.sortKey().sort(rows));
    }

    @Override
    public void close() {
        cursors.clear();
    }

    private void takeGroup() {
        long bytes = 0;
        int rows = 0;
        while (bytes < ParquetWriter.GROUP_BYTES - STEP_BYTES && rows < ParquetWriter.GROUP_ROWS / 2) {
            List<Cursor> open = cursors.stream().filter(Cursor::hasRows).toList();
            if (open.isEmpty()) {
                return;
            }
            int first = 0;
            for (int i = 1; i < open.size(); i++) {
                first = open.get(i).compareEnd(open.get(first)) < 0 ? i : first;
            }
            for (int i = 0; i < open.size(); i++) {
                int taken = open.get(i).takeUpTo(open.get(first), i <= first ? 1 : 0);
                rows += taken;
                bytes += taken * open.get(i).rowBytes;
            }
        }
    }
}
