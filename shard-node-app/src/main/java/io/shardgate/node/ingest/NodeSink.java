package io.shardgate.node.ingest;

import io.shardgate.auth.User;
import io.shardgate.auth.ViewFailures;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.FilledBlock;
import io.shardgate.insert.Insert;
import io.shardgate.insert.InsertOutcomeCollector;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DistributedTable;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/** Stores the inserts that producers send directly to this node, without a gateway. */
public final class NodeSink implements InsertSink {
    /** Caps the wait of an asynchronous insert, because most clients would time out on a longer one. */
    private static final long MAX_LINGER_MILLIS = 10_000;

    private final IngestService ingest;
    private final MemoryBudget memory;
    private final Path scratch;
    private final int shard;

    public NodeSink(IngestService ingest, MemoryBudget memory, Path scratch, int shard) {
        this.ingest = ingest;
        this.memory = memory;
        this.scratch = scratch;
        this.shard = shard;
    }

    @Override
    public Receipt write(Insert insert) {
        if (insert.table() instanceof DistributedTable table) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "Table " + table.name() + " is Distributed, and this is a shard node. Send the insert to a gateway,"
                            + " or insert into " + table.localTable() + " to store the rows on this shard");
        }
        try (PieceSpool spool = new PieceSpool(scratch)) {
            BitSet storedBefore = new BitSet(0);
            insert.readInto(spool, (block, pieces) -> pieces.accept(pieceOf(block, insert, storedBefore), shard));
            List<PieceSpool.SpooledPiece> entries = spool.entries();
            // The blocks are committed one by one. The later ones are validated first, so that a block which a view
            // refuses does not leave the insert half stored.
            for (PieceSpool.SpooledPiece later : entries.subList(Math.min(1, entries.size()), entries.size())) {
                validate(later, insert.user());
            }
            InsertOutcomeCollector outcomes = new InsertOutcomeCollector();
            outcomes.addCopy(shard, entries, commit(entries, storedBefore, lingerOf(insert.settings(), entries)));
            return outcomes.receiptFor(insert);
        }
    }

    private void validate(PieceSpool.SpooledPiece entry, User user) {
        try {
            withPiece(entry, piece -> {
                ingest.validate(piece);
                return piece;
            });
        } catch (ShardgateException refusal) {
            throw ViewFailures.shownTo(user, refusal);
        }
    }

    /** @param storedBefore gets the block's number if a try from before a change of the columns has stored it */
    private Piece pieceOf(FilledBlock block, Insert insert, BitSet storedBefore) {
        Piece piece = block.forLocalInsert(insert);
        EarlierTries.Finding earlier = ingest.earlierTries().find(block, insert);
        storedBefore.set(piece.blockNumber(), earlier.isStored());
        Hash128 token = earlier.token();
        return token == null || piece.identity().kind() != BlockIdentity.Kind.CONTENT
                ? piece
                : piece.withIdentity(piece.identity().withFormat1Token(token));
    }

    private List<PieceOutcome> commit(List<PieceSpool.SpooledPiece> entries, BitSet storedBefore, Duration linger) {
        List<PieceOutcome> outcomes = new ArrayList<>();
        PieceOutcome.Failure firstFailure = null;
        for (PieceSpool.SpooledPiece entry : entries) {
            PieceOutcome outcome = firstFailure == null
                    ? withPiece(
                            entry,
                            piece -> storedBefore.get(piece.blockNumber())
                                    ? new PieceOutcome.Applied(0, piece.rows().rows(), false)
                                    : ingest.write(piece, linger))
                    : PieceOutcome.stoppedBy(firstFailure.reason());
            if (firstFailure == null && outcome instanceof PieceOutcome.Failure failure) {
                firstFailure = failure;
            }
            outcomes.add(outcome);
        }
        return outcomes;
    }

    private <T> T withPiece(PieceSpool.SpooledPiece entry, Function<Piece, T> use) {
        try (MemoryBudget.Reservation ignored =
                memory.reserve((long) IngestService.HEAP_COPIES_PER_PIECE * entry.heapBytes())) {
            return use.apply(entry.load().unpack());
        } catch (IOException unreadable) {
            throw ShardgateException.of(unreadable);
        }
    }

    private static Duration lingerOf(Settings settings, List<PieceSpool.SpooledPiece> entries) {
        return settings.get(InsertSettings.ASYNC) && entries.size() == 1
                ? Duration.ofMillis(Math.min(MAX_LINGER_MILLIS, settings.get(InsertSettings.ASYNC_TIMEOUT)))
                : Duration.ZERO;
    }
}
