package io.shardgate.node.ingest;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.dedup.BlockId;
import io.shardgate.insert.blockid.ColumnLineages;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Set;

/** Computes the block IDs of a piece that is identified by its values. The computation is a stored format. */
record ContentIds(Schema schema, LocalTable table, Piece piece) {
    /**
     * Returns the lookup for one partition's rows.
     *
     * @param sorted the rows with their defaults, in the order of the sort key
     * @param collapsed what the table's engine leaves of them
     */
    DedupLookup lookup(DedupWindowKind window, String partition, Block sorted, Block collapsed) {
        Hash128 hash;
        Hash128 former = null;
        if (!table.engine().hasCollapsedIdsInFormat1()) {
            hash = hashOf(sorted, partition);
        } else if (!schema.isFormat2()) {
            hash = hashOf(collapsed, partition);
        } else {
            // Without the suffix, the ID of the row (1, 2) would match the former ID of the rows (1, 1) and (1, 1).
            hash = hashOf(sorted, partition).combine("as sent");
            former = table.definition().history().createdAt() == 0 ? hashOf(collapsed, partition) : null;
        }
        return new DedupLookup(
                window,
                new BlockId(partition, hash, piece.identity().digest()),
                false,
                former,
                ChronoUnit.MICROS.between(Instant.EPOCH, piece.time()));
    }

    /** Leaves out the added columns that the piece omits, so that a retry is recognised across ADD COLUMN. */
    private Hash128 hashOf(Block rows, String partition) {
        Set<String> added = schema.addedColumnsOf(table);
        Block sent =
                rows.withoutColumns(name -> added.contains(name) && piece.rows().indexOf(name) < 0);
        Hash128 hash = RowHashes.of(InputBlock.complete(sent)).orderedDigest().combine(partition);
        // The Decimal 1.50 has the bits of 0.150, and must not be taken for its retry after a change of the scale.
        int reinterpretations = ColumnLineages.of(table).reinterpretations();
        return reinterpretations == 0 ? hash : hash.combine(reinterpretations);
    }
}
