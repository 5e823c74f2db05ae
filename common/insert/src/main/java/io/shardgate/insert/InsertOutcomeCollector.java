package io.shardgate.insert;

import static java.util.stream.Collectors.joining;

import io.shardgate.auth.User;
import io.shardgate.auth.ViewFailures;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.PieceOutcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Collects the shards' outcomes for an insert that waits for them, and turns them into a receipt or an error. */
public final class InsertOutcomeCollector {
    private static final String SHARDS = "shards";

    private final SortedMap<Integer, Receipt.Shard> shards = new TreeMap<>();
    private final List<PieceOutcome.Failure> failures = new ArrayList<>();

    /** Whether an insert that ended with this failure may have stored some of its rows. */
    public static boolean mayHaveStored(RuntimeException thrown) {
        ShardgateException failure = ShardgateException.of(thrown);
        return failure.code() == ErrorCode.UNKNOWN_STATUS_OF_INSERT
                || failure.details().containsKey(SHARDS);
    }

    /** Adds the outcomes of a shard's pieces at one destination. With several destinations, the worst one counts. */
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

    /** Returns the receipt if every piece was applied. Otherwise it throws an error that lists each shard's outcome. */
    public Receipt receiptFor(Insert insert) {
        if (failures.isEmpty()) {
            return insert.receipt(List.copyOf(shards.values()));
        }
        User user = insert.user();
        List<Receipt.Shard> all =
                shards.values().stream().map(shard -> shard.shownTo(user)).toList();
        // A permanent failure is reported before a transient one, because no retry helps until it is fixed.
        ShardgateException cause = failures.stream()
                .map(failure -> ViewFailures.shownTo(user, failure.reason()))
                .min(Comparator.comparing(ShardgateException::isTransient))
                .orElseThrow();
        String summary = all.stream()
                .map(shard -> "shard " + shard.shard() + ": " + shard.state()
                        + (shard.reason().isEmpty() ? "" : " (" + shard.reason() + ")"))
                .collect(joining("; "));
        throw cause.withMessage("The insert into " + insert.table().name() + " did not complete; " + summary)
                .withDetail(SHARDS, all);
    }
}
