package io.shardgate.node.merge;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.state.Part;
import io.shardgate.parquet.PartReader;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.ColumnMapping;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.type.Field;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one sorted run of a merge. Columns that were added after a part was written get their defaults. */
final class SortedRunReader implements BlockSource {
    private final LocalTable table;
    private final Part part;
    private final PartReader reader;
    private final ColumnMapping mapping;

    private SortedRunReader(LocalTable table, Part part, PartFolder folder) throws IOException {
        this.table = table;
        this.part = part;
        reader = new PartReader(folder.pathOf(part.name()));
        try {
            mapping = part.mappingIn(table, reader.fields());
        } catch (RuntimeException mismatch) {
            reader.close();
            throw mismatch;
        }
    }

    /** Opens a run. A single part is streamed. Several parts are all small, and are sorted together in memory. */
    static BlockSource open(LocalTable table, List<Part> parts, PartFolder folder) throws IOException {
        if (parts.size() == 1) {
            return new SortedRunReader(table, parts.get(0), folder);
        }
        List<Block> blocks = new ArrayList<>();
        for (Part part : parts) {
            try (SortedRunReader run = new SortedRunReader(table, part, folder)) {
                blocks.add(run.readAll());
            }
        }
        return BlockSource.of(table.sortKey().sort(Block.concat(blocks)));
    }

    @Override
    public List<Field> fields() {
        return table.columns().fields();
    }

    @Override
    public @Nullable Block next() {
        Block stored = reader.next();
        if (stored == null) {
            return null;
        }
        Block rows = mapping.apply(stored);
        return rows.fields().equals(fields())
                ? rows
                : DefaultValueFiller.addColumns(
                        table.columns(),
                        rows,
                        Instant.EPOCH.plus(part.commitTimes().last(), ChronoUnit.MICROS));
    }

    @Override
    public void close() {
        reader.close();
    }
}
