package io.shardgate.gateway.clickhouse.dedup;

import io.shardgate.cluster.ShardRouting;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimStatus;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimedId;
import io.shardgate.gateway.clickhouse.dedup.claims.TableClaims;
import io.shardgate.gateway.clickhouse.dedup.evidence.StoredRows;
import io.shardgate.gateway.clickhouse.delivery.RetryFilter;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives a verdict on each piece of one batch, against one view of the table's claims. */
final class BatchScreening {
    private static final byte[] NO_IDS = new byte[0];

    private final Destination destination;
    private final TableClaims.View claims;
    private final StoredRows.Inspection inspection;
    private final ClaimWaits waits;
    private final Map<Integer, List<Integer>> weightsByEpoch = new HashMap<>();

    /** The IDs of the pieces that are to be sent. */
    private final Map<Hash128, ClaimedId> taken = new HashMap<>();

    /** The verdicts on the pieces that are not, which hold for equal pieces too. */
    private final Map<PieceIds, RetryFilter.Answer> answered = new HashMap<>();

    private int duplicates;
    private int conflicts;

    BatchScreening(
            Destination destination,
            TableClaims.View claims,
            StoredRows.Inspection inspection,
            ClaimWaits waits,
            ShardRouting routing) {
        this.destination = destination;
        this.claims = claims;
        this.inspection = inspection;
        this.waits = waits;
        routing.former().forEach(epoch -> weightsByEpoch.put(epoch.number(), epoch.weights()));
        weightsByEpoch.put(routing.epoch(), routing.definition().weights());
    }

    /** Whether the piece has an ID. One that has none is always sent. */
    static boolean applies(Piece piece) {
        return piece.identity().kind() != BlockIdentity.Kind.NONE;
    }

    static RetryFilter.Verdict sendWithoutIds(Piece piece) {
        return new RetryFilter.Send(piece, NO_IDS);
    }

    RetryFilter.Verdict screen(Piece piece) {
        if (!applies(piece)) {
            return sendWithoutIds(piece);
        }
        PieceIds ids = PieceIds.of(piece, weightsOf(piece), claims.end());
        if (dependsOnThisBatch(ids)) {
            return new RetryFilter.Later();
        }
        RetryFilter.Verdict verdict = answered.get(ids);
        if (verdict == null) {
            verdict = judgeOrStop(piece, ids);
        }
        if (verdict instanceof RetryFilter.Send send) {
            ids.all().forEach(id -> taken.put(id.hash(), id));
            duplicates += send.piece().rows().rows() < piece.rows().rows() ? 1 : 0;
        } else if (verdict instanceof RetryFilter.Answer answer) {
            answered.put(ids, answer);
            if (answer.outcome() instanceof PieceOutcome.Applied applied && applied.duplicateRows() > 0) {
                duplicates++;
                conflicts += applied.conflict() ? 1 : 0;
            }
        }
        return verdict;
    }

    /** How many pieces have had rows dropped. */
    int duplicates() {
        return duplicates;
    }

    /** How many of those had a token that was in use for other rows. */
    int conflicts() {
        return conflicts;
    }

    private boolean dependsOnThisBatch(PieceIds ids) {
        ClaimedId key = ids.key();
        ClaimedId sameKey = key == null ? null : taken.get(key.hash());
        return taken.containsKey(ids.block().hash())
                || (key != null && sameKey != null && sameKey.digest() != key.digest());
    }

    private RetryFilter.Verdict judgeOrStop(Piece piece, PieceIds ids) {
        try {
            return judge(piece, ids);
        } catch (ClaimWaits.GivenUp givenUp) {
            return new RetryFilter.Answer(new PieceOutcome.Refused(givenUp.reason()));
        } catch (ShardgateException undecided) {
            return new RetryFilter.Answer(PieceOutcome.stoppedBy(undecided));
        }
    }

    private RetryFilter.Verdict judge(Piece piece, PieceIds ids) {
        ClaimedId block = ids.block();
        ClaimedId key = ids.key();
        List<TableClaims.Holder> holders = claims.holdersOf(block.hash());
        List<TableClaims.Holder> keyHolders = key == null ? List.of() : claims.holdersOf(key.hash());
        if (!block.hasRows()) {
            return holders.stream().anyMatch(this::isStoredHere)
                            || keyHolders.stream().anyMatch(holder -> isRivalHere(holder, key))
                    ? new RetryFilter.Answer(new PieceOutcome.Applied(0, 0, false))
                    : new RetryFilter.Send(piece, ids.toBytes());
        }
        if (holders.isEmpty() && keyHolders.isEmpty()) {
            requireNoMissedTry(piece);
            return new RetryFilter.Send(piece, ids.toBytes());
        }
        EarlierTries earlier = new EarlierTries(piece, destination, inspection, waits::requireStored);
        if (key != null
                && !earlier.conflicts(key, keyHolders, earlier.allRows()).isEmpty()) {
            throw BlockIdentity.IdempotencyKey.reused();
        }
        BitSet fresh = earlier.allRows();
        fresh.andNot(earlier.duplicates(block, holders));
        BitSet conflicting = earlier.conflicts(block, holders, (BitSet) fresh.clone());
        if (key != null && !conflicting.isEmpty()) {
            throw BlockIdentity.IdempotencyKey.reused();
        }
        fresh.andNot(conflicting);
        int rows = piece.rows().rows();
        if (fresh.isEmpty()) {
            return new RetryFilter.Answer(new PieceOutcome.Applied(0, rows, !conflicting.isEmpty()));
        }
        Piece rest = fresh.cardinality() == rows ? piece : piece.filter(fresh);
        requireNoMissedTry(rest);
        return new RetryFilter.Send(rest, ids.toBytes());
    }

    private boolean isStoredHere(TableClaims.Holder holder) {
        return holder.claim().reaches(destination) && holder.status().state() == ClaimStatus.State.STORED;
    }

    private boolean isRivalHere(TableClaims.Holder holder, @Nullable ClaimedId key) {
        return key != null && holder.id().digest() != key.digest() && isStoredHere(holder);
    }

    /** While the piece waited here, its retry may have been stored under a claim that this gateway never saw. */
    private void requireNoMissedTry(Piece piece) {
        if (piece.time().isBefore(claims.missedUntil()) && !inspection.lacks(destination, piece)) {
            throw ErrorCode.ABORTED.exception("This gateway could not follow the other gateways' block IDs for "
                    + piece.table() + " until " + claims.missedUntil() + ", and one of them may have stored a retry of"
                    + " these rows. Discard them if the table has them, or else insert them again");
        }
    }

    private List<Integer> weightsOf(Piece piece) {
        PiecePlacement placement = piece.placement();
        return placement.mode() == PiecePlacement.Mode.FIXED
                ? List.of()
                : weightsByEpoch.getOrDefault(placement.epoch(), List.of());
    }
}
