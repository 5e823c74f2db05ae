package io.shardgate.gateway.clickhouse.dedup;

import io.shardgate.cluster.ShardSlots;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimedId;
import io.shardgate.gateway.clickhouse.dedup.claims.TableClaims;
import io.shardgate.gateway.clickhouse.dedup.evidence.StoredRows;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.protocol.Piece;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * Compares one piece with the earlier claims of its IDs, and finds the rows that must not be stored again. Each method
 * throws if that cannot be said yet, or at all.
 */
final class EarlierTries {
    private final Piece piece;
    private final Destination destination;
    private final StoredRows.Inspection inspection;
    private final Consumer<TableClaims.Holder> requireStored;

    /** @param requireStored throws unless a claim's batch is stored */
    EarlierTries(
            Piece piece,
            Destination destination,
            StoredRows.Inspection inspection,
            Consumer<TableClaims.Holder> requireStored) {
        this.piece = piece;
        this.destination = destination;
        this.inspection = inspection;
        this.requireStored = requireStored;
    }

    /**
     * The rows that an earlier try of the same block stored, on this shard or under other weights on another.
     *
     * <p>A claim does not say which rows its piece left out as duplicates. It need not, since an earlier claim has those.
     * So the claims are taken in their order, and a row belongs to the first that can have it.
     */
    BitSet duplicates(ClaimedId id, List<TableClaims.Holder> holders) {
        BitSet duplicates = new BitSet();
        BitSet open = allRows();
        BitSet ownedByThisShard = new BitSet();
        for (TableClaims.Holder holder : holders) {
            if (holder.id().digest() != id.digest() || !holder.id().hasRows()) {
                continue;
            }
            int shard = holder.claim().destination().shard();
            boolean isElsewhere = shard != destination.shard();
            if (isElsewhere && !id.isRoutedUnlike(holder.id())) {
                continue;
            }
            BitSet candidates = (BitSet) open.clone();
            if (isElsewhere) {
                candidates.andNot(ownedByThisShard);
            }
            boolean isExact = narrowToOwnedRows(candidates, id, holder);
            if (!isElsewhere && !holder.claim().reaches(destination)) {
                // Another replica has got its copy of these rows, so this one needs its own.
                ownedByThisShard.or(isExact ? candidates : new BitSet());
                continue;
            }
            BitSet kept = keptRows(holder, candidates, true);
            if (!isExact && !kept.isEmpty()) {
                throw ErrorCode.ABORTED.exception("Another try of this insert was stored in " + piece.table()
                        + " under the shard weights " + holder.id().weights() + ", which this gateway did not know when"
                        + " it accepted the rows. It cannot tell which of them that try has stored. Discard them if"
                        + " that try was acknowledged");
            }
            duplicates.or(kept);
            open.andNot(kept);
        }
        return duplicates;
    }

    /** Those of the candidates whose token or key is in use for other rows. */
    BitSet conflicts(ClaimedId id, List<TableClaims.Holder> holders, BitSet candidates) {
        BitSet conflicts = new BitSet();
        for (TableClaims.Holder rival : holders) {
            if (rival.id().digest() == id.digest()
                    || !(rival.claim().reaches(destination) || id.isRoutedUnlike(rival.id()))) {
                continue;
            }
            // A piece without rows leaves no trace in its table. Its token counts while its block's other pieces do.
            List<TableClaims.Holder> witnesses = rival.id().hasRows()
                    ? List.of(rival)
                    : holders.stream()
                            .filter(other -> other.id().digest() == rival.id().digest()
                                    && other.id().hasRows())
                            .toList();
            if (witnesses.isEmpty()) {
                requireStored.accept(rival);
                return candidates;
            }
            for (TableClaims.Holder witness : witnesses) {
                if (!conflicts.equals(candidates)) {
                    conflicts.or(id.isKey() ? allIfKept(witness, candidates) : keptRows(witness, candidates, false));
                }
            }
        }
        return conflicts;
    }

    BitSet allRows() {
        BitSet all = new BitSet();
        all.set(0, piece.rows().rows());
        return all;
    }

    /** A key covers its whole request, while a token counts for each partition separately. */
    private BitSet allIfKept(TableClaims.Holder holder, BitSet candidates) {
        requireStored.accept(holder);
        return inspection.mayKeepAny(
                        holder.claim().destination(), holder.status().footprint())
                ? candidates
                : new BitSet();
    }

    private BitSet keptRows(TableClaims.Holder holder, BitSet candidates, boolean hadSameRows) {
        if (candidates.isEmpty()) {
            return candidates;
        }
        requireStored.accept(holder);
        return inspection.keptRows(
                holder.claim().destination(), holder.status().footprint(), piece, candidates, hadSameRows);
    }

    /** Leaves the rows that the holder's weights send to its shard. Returns false if the piece lacks the keys for that. */
    private boolean narrowToOwnedRows(BitSet rows, ClaimedId id, TableClaims.Holder holder) {
        if (!id.isRoutedUnlike(holder.id())) {
            return true;
        }
        LongColumn keys = piece.placement().keys();
        if (keys.size() == 0) {
            return false;
        }
        ShardSlots slots = new ShardSlots(holder.id().weights());
        int shard = holder.claim().destination().shard();
        for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
            rows.set(row, slots.shardOf(keys.get(row)) == shard);
        }
        return true;
    }
}
