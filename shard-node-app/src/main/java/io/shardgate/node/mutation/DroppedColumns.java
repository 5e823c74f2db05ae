package io.shardgate.node.mutation;

import static java.util.Objects.requireNonNull;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.state.Part;
import io.shardgate.schema.LocalTable;
import io.shardgate.type.Field;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads the columns that a mutation needs and its table has lost since, in step with a reader of the same part. */
final class DroppedColumns implements AutoCloseable {
    private final List<PartRowReader> readers = new ArrayList<>();
    private List<Block> group = List.of();
    private int next;

    /** A column is left out if the part was written after the drop. */
    DroppedColumns(LocalTable table, Part part, PartFolder folder, List<Field> dropped) throws IOException {
        try {
            for (Field column : dropped) {
                PartRowReader.openDropped(table, part, folder, column.id()).ifPresent(readers::add);
            }
        } catch (IOException | RuntimeException failure) {
            readers.forEach(PartRowReader::close);
            throw failure;
        }
    }

    /** @param rows the part's next rows, which are all from one row group */
    Block appendTo(Block rows) {
        if (readers.isEmpty()) {
            return rows;
        }
        if (group.isEmpty() || next == group.get(0).rows()) {
            group = readers.stream()
                    .map(reader -> requireNonNull(reader.next()))
                    .toList();
            next = 0;
        }
        List<Field> fields = new ArrayList<>(rows.fields());
        List<Column> columns = new ArrayList<>(rows.columns());
        for (Block values : group) {
            fields.addAll(values.fields());
            columns.addAll(values.slice(next, next + rows.rows()).columns());
        }
        next += rows.rows();
        return new Block(fields, columns, rows.rows());
    }

    @Override
    public void close() {
        readers.forEach(PartRowReader::close);
    }
}
