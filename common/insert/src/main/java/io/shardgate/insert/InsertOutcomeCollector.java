package io.shardgate.insert;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.PieceOutcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Gathers what the shards said of an insert that waits for them. */
public final class InsertOutcomeCollector {
    private static final String SHARDS = "shards";

    private final SortedMap<Integer, Receipt.Shard> shards = new TreeMap<>();
    private final List<PieceOutcome.Failure> failures = new ArrayList<>();

    /** Whether an insert that failed so may have left some of its rows. */
    public static boolean mayHaveStored(RuntimeException thrown) {
        ShardgateException failure = ShardgateException.of(thrown);
        return failure.code() == ErrorCode.UNKNOWN_STATUS_OF_INSERT
                || failure.details().containsKey(SHARDS);
    }

    /** Adds what became of a shard's pieces at one destination. A shard is as good as its worst copy. */
    public void addCopy(int shard, List<PieceSpool.SpooledPiece> pieces, List<PieceOutcome> outcomes) {
        Receipt.Shard copy = null;
        for (int i = 0; i < outcomes.size(); i++) {
            Receipt.Shard piece = Receipt.Shard.of(shard, pieces.get(i).rows(), outcomes.get(i));
            copy = copy == null ? piece : copy.plus(piece);
            if (outcomes.get(i) instanceof PieceOutcome.Failure failure) {
                failures.add(failure);
            }
        }
        if (copy != null) {
            shards.merge(shard, copy, Receipt.Shard::worse);
        }
    }

    /** The receipt if every piece was applied; else throws, with each shard's outcome. */
    public Receipt receiptFor(Insert insert) {
        List<Receipt.Shard> all = List.copyOf(shards.values());
        if (failures.isEmpty()) {
            return insert.receipt(all);
        }
        // A refusal goes first, since no retry helps until it is mended.
        ShardgateException cause = failures.stream()
                .map(PieceOutcome.Failure::reason)
                .min(Comparator.comparing(ShardgateException::isTransient))
                .orElseThrow();
        String account = all.stream()
                .map(shard -> "shard " + shard.shard() + ": " + shard.state()
                        + (shard.reason().isEmpty() ? "" : " (" + shard.reason() + ")"))
                .collect(joining("; "));
        throw cause.withMessage("The insert into " + insert.table().name() + " did not complete; " + account)
                .withDetail(SHARDS, all);
    }
}
