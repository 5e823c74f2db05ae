package io.shardgate.insert;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.insert.blockid.IdentifiedBlock;
import io.shardgate.insert.blockid.RevisedInput;
import io.shardgate.insert.blockid.VolatileColumns;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.schema.engine.TableEngine;
import java.util.Optional;
import java.util.Set;

/** A block that has its identity and its defaults, and is ready to be split among shards or stored. */
public final class FilledBlock {
    private final IdentifiedBlock identified;
    private final RevisedInput read;
    private final Block filled;
    private final Piece whole;

    FilledBlock(IdentifiedBlock identified, RevisedInput read, Block filled, Piece whole) {
        this.read = read;
        this.filled = filled;
        this.identified = identified;
        this.whole = whole;
    }

    /** The rows with all the stored columns of the table that the producer named. A piece may have fewer. */
    public Block filled() {
        return filled;
    }

    /** The whole block as a piece that is identified by its token, which is how a gateway sends it. */
    public Piece forGateway() {
        return whole;
    }

    /**
     * The whole block as a piece for an insert that was sent straight to a node. The piece is identified by its values,
     * unless the producer gave a token or a retry's values could differ, or the rows had more than is stored. An added column that the producer omitted is
     * removed, so that the commit fills it and keeps it out of the block ID.
     */
    public Piece forLocalInsert(Insert insert) {
        if (whole.identity().kind() != BlockIdentity.Kind.DERIVED
                || !volatileColumns().isEmpty()
                || VolatileColumns.usesRecord(identified.input(), insert.table().columns())
                || hasEphemeralColumn(insert)) {
            return whole;
        }
        return identifiedByValues(whole.rows(), identified.input(), insert.table(), insert);
    }

    /**
     * The piece that {@link #forLocalInsert} would have made of this block when its table was {@code former}, if that
     * could have been an earlier try of it.
     */
    public Optional<Piece> asLocalInsertInto(LocalTable former, Insert insert) {
        if (whole.identity().kind() != BlockIdentity.Kind.DERIVED) {
            return Optional.empty();
        }
        return read.readBy(former.columns())
                .map(input ->
                        identifiedByValues(DefaultValueFiller.preview(former.columns(), input), input, former, insert));
    }

    private Piece identifiedByValues(Block rows, InputBlock input, Table table, Insert insert) {
        // The values of a Replacing table are hashed after they have collapsed, which accounts for their order.
        long order = insert.localTable().engine().family() == TableEngine.Family.REPLACING
                ? 0
                : whole.identity().digest();
        Set<String> added = insert.schema().addedColumnsOf(table);
        return whole.withRows(rows.withoutColumns(name -> added.contains(name) && isOmittedInAllRows(input, name)))
                .withIdentity(new BlockIdentity(BlockIdentity.Kind.CONTENT, Hash128.ZERO, order, Set.of()));
    }

    /** The hash that picks the shard of a block which has no sharding key. A retry gets the same hash. */
    public Hash128 routingToken() {
        return identified.routingToken();
    }

    /** The seeds for {@code rand()} in a sharding key. A retry gets the same seeds, and so the same shards. */
    public long[] routingSeeds() {
        return identified.routingSeeds();
    }

    /** The columns whose values may differ in a retry. */
    public Set<String> volatileColumns() {
        return identified.volatileColumns();
    }

    private boolean hasEphemeralColumn(Insert insert) {
        TableColumns columns = insert.table().columns();
        return columns.hasEphemeral()
                && identified.input().block().fields().stream().anyMatch(field -> columns.isEphemeral(field.name()));
    }

    private static boolean isOmittedInAllRows(InputBlock input, String column) {
        int index = input.block().indexOf(column);
        return index < 0
                || input.omitted().get(index).cardinality() == input.block().rows();
    }
}
