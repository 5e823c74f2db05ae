package io.shardgate.insert;

import io.shardgate.block.InputBlock;
import io.shardgate.insert.blockid.IdentifiedBlock;
import io.shardgate.insert.blockid.VolatileColumns;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.TableEngine;
import java.util.Set;

/** A block that has been named and filled, and is ready to be divided among shards or stored. */
public final class FilledBlock {
    private final IdentifiedBlock identified;
    private final Piece whole;

    FilledBlock(IdentifiedBlock identified, Piece whole) {
        this.identified = identified;
        this.whole = whole;
    }

    /** The whole block as a gateway hands it over: known by its token. */
    public Piece forGateway() {
        return whole;
    }

    /**
     * The whole block as a node takes it directly: known by its values, unless a retry's would differ. An added column
     * that the producer omitted is left for the commit to fill, which then keeps it out of the ID.
     */
    public Piece forLocalInsert(Insert insert) {
        if (whole.identity().kind() != BlockIdentity.Kind.DERIVED
                || !volatileColumns().isEmpty()
                || VolatileColumns.usesRecord(identified.input(), insert.table().columns())) {
            return whole;
        }
        // The values of a Replacing table are hashed after they have collapsed, which accounts for their order.
        long order = insert.storage().engine().family() == TableEngine.Family.REPLACING
                ? 0
                : whole.identity().digest();
        Set<String> added = insert.schema().addedColumnsOf(insert.table());
        return whole.withRows(whole.rows().withoutColumns(name -> added.contains(name) && isOmittedWhole(name)))
                .withIdentity(new BlockIdentity(BlockIdentity.Kind.CONTENT, Hash128.ZERO, order, Set.of()));
    }

    /** Picks the shard of a block that goes whole. It is the same in a retry. */
    public Hash128 routingToken() {
        return identified.routingToken();
    }

    /** The seeds that make a sharding key's {@code rand()} repeat itself in a retry. */
    public long[] routingSeeds() {
        return identified.routingSeeds();
    }

    /** The columns whose values a retry may not repeat. */
    public Set<String> volatileColumns() {
        return identified.volatileColumns();
    }

    private boolean isOmittedWhole(String column) {
        InputBlock input = identified.input();
        int index = input.block().indexOf(column);
        return index < 0
                || input.omitted().get(index).cardinality() == input.block().rows();
    }
}
