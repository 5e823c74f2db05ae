package io.shardgate.insert;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;

/** Fits a piece's rows to their local table, whose columns may differ from those that the rows were accepted with. */
public final class PieceDefaults {
    private PieceDefaults() {}

    /**
     * The rows as the table would store them now. A column that it lacks is left out, since that is no reason to refuse
     * a queued insert: the column may be about to be added.
     */
    public static Block preview(LocalTable table, Piece piece) {
        Block known = piece.rows().fields().equals(table.columns().fields())
                ? piece.rows()
                : piece.rows().withoutColumns(name -> table.columns().inputPositionOf(name) < 0);
        return fill(table, piece.withRows(known)).block();
    }

    /** Matches the columns by ID, casts them to the table's types, and fills those that the piece lacks. */
    public static DefaultValueFiller.Filled fill(LocalTable table, Piece piece) {
        DefaultValueFiller.Filled filled = fillMapped(table, piece.mappedTo(table));
        table.columns().checkFits(filled.block());
        return filled;
    }

    private static DefaultValueFiller.Filled fillMapped(LocalTable table, Piece mapped) {
        BlockIdentity identity = mapped.identity();
        if (DefaultValueFiller.needsNothing(table.columns(), mapped.rows())) {
            return new DefaultValueFiller.Filled(mapped.rows(), identity.clockColumns());
        }
        return DefaultValueFiller.fillAccepted(
                table.columns(),
                BlockConverter.byName(withTypesChanged(mapped, table), table),
                mapped.time(),
                identity.token(),
                identity.clockColumns());
    }

    /** Takes the values through the changes of type since they were accepted, as if they had been stored before those. */
    private static Block withTypesChanged(Piece mapped, LocalTable table) {
        Block rows = mapped.rows();
        TableColumns current = table.columns();
        if (current.history().revisedAt() <= mapped.schemaVersion()) {
            return rows;
        }
        TableColumns accepted = current.statesSince(mapped.schemaVersion()).get(0);
        Block stored = rows.withoutColumns(name -> {
            Field field = rows.fields().get(rows.indexOf(name));
            return accepted.findStored(field.id())
                    .filter(then -> then.type().equals(field.type()))
                    .isEmpty();
        });
        PartLayout layout = new PartLayout(
                stored.fields(),
                stored.fields().stream().map(Field::id).toList(),
                mapped.schemaVersion(),
                current,
                table.name());
        List<Field> changed = current.fields().stream()
                .filter(field ->
                        stored.indexOf(field.name()) >= 0 && !stored.fields().contains(field))
                .toList();
        Block converted;
        try {
            converted = layout.read(changed, stored::column, rows.rows(), mapped.time());
        } catch (ShardgateException misfit) {
            // The rows may have been parked for this, and the type widened again. They are then cast as an insert is.
            return rows;
        }
        List<Field> fields = new ArrayList<>(rows.fields());
        List<Column> columns = new ArrayList<>(rows.columns());
        for (Field field : changed) {
            fields.set(rows.indexOf(field.name()), field);
            columns.set(rows.indexOf(field.name()), converted.column(field.name()));
        }
        return new Block(fields, columns, rows.rows());
    }
}
