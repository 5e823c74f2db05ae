package io.shardgate.insert.skipped;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** The archive of a process that answers only for its own store. */
public record LocalSkippedRows(SkippedRowStore store) implements SkippedRowArchive {
    @Override
    public Gathered<SkippedRowTotals> totals() {
        return new Gathered<>(store.totals(), List.of());
    }

    @Override
    public Gathered<SkippedRowEntry> list(SkippedRowSelection selection) {
        return new Gathered<>(store.list(selection), List.of());
    }

    @Override
    public Gathered<SkippedRowTotals> discard(SkippedRowSelection selection) throws IOException {
        return new Gathered<>(store.discard(selection), List.of());
    }

    @Override
    public InputStream open(String id) {
        return new SlicedInputStream(offset -> store.read(id, offset));
    }
}
