package io.shardgate.insert;

import io.shardgate.block.Block;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.DefaultValueFiller;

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
        Piece mapped = piece.mappedTo(table);
        BlockIdentity identity = mapped.identity();
        if (DefaultValueFiller.needsNothing(table.columns(), mapped.rows())) {
            return new DefaultValueFiller.Filled(mapped.rows(), identity.clockColumns());
        }
        return DefaultValueFiller.fillAccepted(
                table.columns(),
                BlockConverter.byName(mapped.rows(), table),
                mapped.time(),
                identity.token(),
                identity.clockColumns());
    }
}
