package io.shardgate.node.part;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartOrigin;
import io.shardgate.parquet.PartReader;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.type.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads a part as its table is now, one row group at a time. The part must be pinned, and must have passed its checksum.
 */
public final class PartRowReader implements BlockSource {
    private final List<Field> fields;
    private final PartLayout layout;
    private final List<Integer> positions;
    private final Instant committedAt;
    private final PartReader reader;

    private PartRowReader(LocalTable table, Part part, List<Field> fields, Path file) throws IOException {
        this(stored -> layoutOf(table, part, stored), part, fields, file);
    }

    private PartRowReader(Function<List<Field>, PartLayout> layouts, Part part, List<Field> fields, Path file)
            throws IOException {
        this.fields = fields;
        committedAt = Instant.EPOCH.plus(part.commitTimes().last(), ChronoUnit.MICROS);
        PartReader whole = new PartReader(file);
        try {
            layout = layouts.apply(whole.fields());
            positions = layout.positionsFor(fields);
        } catch (RuntimeException mismatch) {
            whole.close();
            throw mismatch;
        }
        if (positions.size() == whole.fields().size()) {
            reader = whole;
        } else {
            whole.close();
            reader = new PartReader(file, position -> Collections.binarySearch(positions, position) >= 0);
        }
    }

    public static PartRowReader open(LocalTable table, Part part, PartFolder folder) throws IOException {
        return open(table, part, folder.pathOf(part.name()));
    }

    public static PartRowReader open(LocalTable table, Part part, Path file) throws IOException {
        return new PartRowReader(table, part, table.columns().fields(), file);
    }

    /** Opens only the named columns, which come in the table's order. */
    public static PartRowReader open(LocalTable table, Part part, PartFolder folder, Set<String> columns)
            throws IOException {
        List<Field> fields = table.columns().fields().stream()
                .filter(field -> columns.contains(field.name()))
                .toList();
        return new PartRowReader(table, part, fields, folder.pathOf(part.name()));
    }

    /** Opens a column that the table has lost, as it last was. Returns nothing if the part was written after the drop. */
    public static Optional<PartRowReader> openDropped(LocalTable table, Part part, PartFolder folder, int id)
            throws IOException {
        List<TableColumns> states = table.columns().statesSince(part.schemaVersion());
        for (int i = states.size() - 1; i >= 0; i--) {
            TableColumns then = states.get(i);
            List<Field> column =
                    then.fields().stream().filter(field -> field.id() == id).toList();
            if (!column.isEmpty()) {
                Function<List<Field>, PartLayout> layouts = stored -> new PartLayout(
                        stored, layoutOf(table, part, stored).ids(), part.schemaVersion(), then, table.name());
                return Optional.of(new PartRowReader(layouts, part, column, folder.pathOf(part.name())));
            }
        }
        return Optional.empty();
    }

    /**
     * Says how a part's file gives the table's present columns. Every reader must go by this, since the file may be
     * older than they are, or may have been written for another table.
     *
     * @param stored all the columns of the file, in its order
     */
    public static PartLayout layoutOf(LocalTable table, Part part, List<Field> stored) {
        PartOrigin origin = part.attributes().origin();
        return origin == null || origin.columnIds().isEmpty()
                ? table.layoutOfPart(stored, part.schemaVersion())
                : new PartLayout(stored, origin.columnIds(), part.schemaVersion(), table.columns(), table.name());
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    /** Returns those of the fields whose values are in the file, and need not be computed. */
    public List<Field> storedFields() {
        return fields.stream()
                .filter(field -> layout.positionOf(field.name()) >= 0)
                .toList();
    }

    public PartLayout layout() {
        return layout;
    }

    @Override
    public @Nullable Block next() {
        Block stored = reader.next();
        return stored == null
                ? null
                : layout.read(
                        fields,
                        position -> stored.column(Collections.binarySearch(positions, position)),
                        stored.rows(),
                        committedAt);
    }

    @Override
    public void close() {
        reader.close();
    }
}
