package io.shardgate.node.merge;

import static java.util.stream.Collectors.toCollection;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.collapse.Collapser;
import io.shardgate.schema.LocalTable;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges sorted runs into one sorted stream, in which rows with equal keys keep the order of their runs. Each step
 * looks at the next few rows of every run, takes those that no unread row can come before, and sorts them.
 */
final class MergingBlockSource implements BlockSource {
    private static final long STEP_BYTES = 256 << 10;

    private final LocalTable table;
    private final Runnable checkNotCancelled;
    private final List<Cursor> cursors;
    private final Collapser collapser;

    private final class Cursor {
        private final BlockSource run;
        private Block block = Block.empty(fields());
        private SortKeys keys = table.sortKey().keysOf(block);
        private int next;
        private int end;

        Cursor(BlockSource run) {
            this.run = run;
        }

        boolean hasRows() {
            while (next == block.rows()) {
                Block more = run.next();
                if (more == null) {
                    return false;
                }
                block = more;
                keys = table.sortKey().keysOf(block);
                next = 0;
            }
            end = (int) Math.min(block.rows(), next + 1 + STEP_BYTES * block.rows() / block.byteSize());
            return true;
        }

        int compareEnd(Cursor other) {
            return keys.compare(end - 1, other.keys, other.end - 1);
        }

        /**
         * Takes the rows that sort before the last row of the other cursor's step. If {@code tie} is 1, rows that are
         * equal to it are taken too.
         */
        Block takeUpTo(Cursor other, int tie) {
            int from = next;
            for (int to = end; next < to; ) {
                int middle = (next + to) >>> 1;
                if (keys.compare(middle, other.keys, other.end - 1) < tie) {
                    next = middle + 1;
                } else {
                    to = middle;
                }
            }
            return block.slice(from, next);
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
        cursors.removeIf(cursor -> !cursor.hasRows());
        return cursors.isEmpty() ? collapser.flush() : collapser.add(takeSorted());
    }

    @Override
    public void close() {
        cursors.clear();
    }

    private Block takeSorted() {
        int first = 0;
        for (int i = 1; i < cursors.size(); i++) {
            first = cursors.get(i).compareEnd(cursors.get(first)) < 0 ? i : first;
        }
        List<Block> taken = new ArrayList<>();
        for (int i = 0; i < cursors.size(); i++) {
            Block rows = cursors.get(i).takeUpTo(cursors.get(first), i <= first ? 1 : 0);
            if (rows.rows() > 0) {
                taken.add(rows);
            }
        }
        return taken.size() == 1 ? taken.get(0) : table.sortKey().sort(Block.concat(taken));
    }
}
