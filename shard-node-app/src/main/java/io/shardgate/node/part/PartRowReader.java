package io.shardgate.node.part;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.node.state.Part;
import io.shardgate.parquet.PartReader;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.ColumnMapping;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.type.Field;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a part as its table is now, one row group at a time. Columns that were added after the part was written get
 * their defaults. The part must be pinned, and must have passed its checksum.
 */
public final class PartRowReader implements BlockSource {
    private final LocalTable table;
    private final Part part;
    private final List<Field> fields;
    private final PartReader reader;
    private final ColumnMapping mapping;

    private PartRowReader(LocalTable table, Part part, List<Field> fields, PartReader reader) {
        this.table = table;
        this.part = part;
        this.fields = fields;
        this.reader = reader;
        try {
            mapping = table.mappingOfPart(reader.fields());
        } catch (RuntimeException mismatch) {
            reader.close();
            throw mismatch;
        }
    }

    public static PartRowReader open(LocalTable table, Part part, PartFolder folder) throws IOException {
        return new PartRowReader(table, part, table.columns().fields(), new PartReader(folder.pathOf(part.name())));
    }

    /** Opens only the named columns, which come in the table's order. */
    public static PartRowReader open(LocalTable table, Part part, PartFolder folder, Set<String> columns)
            throws IOException {
        List<Field> fields = table.columns().fields().stream()
                .filter(field -> columns.contains(field.name()))
                .toList();
        List<Boolean> isWanted;
        try (PartRowReader whole = open(table, part, folder)) {
            isWanted = whole.mapping.targets().stream()
                    .map(target -> target.filter(fields::contains).isPresent())
                    .toList();
        }
        // The default of a column that the part lacks may read any other column.
        boolean needsAll = Collections.frequency(isWanted, true) < fields.size();
        return new PartRowReader(
                table,
                part,
                fields,
                new PartReader(folder.pathOf(part.name()), position -> needsAll || isWanted.get(position)));
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public @Nullable Block next() {
        Block stored = reader.next();
        if (stored == null) {
            return null;
        }
        Block rows = mapping.apply(stored);
        if (rows.fields().equals(fields)) {
            return rows;
        }
        Block complete = rows.fields().containsAll(fields)
                ? rows
                : DefaultValueFiller.addColumns(
                        table.columns(),
                        rows,
                        Instant.EPOCH.plus(part.commitTimes().last(), ChronoUnit.MICROS));
        return new Block(
                fields,
                fields.stream().map(field -> complete.column(field.name())).toList(),
                complete.rows());
    }

    @Override
    public void close() {
        reader.close();
    }
}
