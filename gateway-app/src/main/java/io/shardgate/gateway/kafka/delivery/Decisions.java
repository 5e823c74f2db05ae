package io.shardgate.gateway.kafka.delivery;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.error.ShardgateException;
import io.shardgate.rowhash.Hash128;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;

/**
 * What an operator has decided about the rows at which a partition is paused. The pause's reason names them by an ID.
 * A decision is kept only in memory, until the partition's next try puts its effect into a commit.
 */
public final class Decisions {
    /** A paused partition asks again at every try. If it no longer does, it has resumed or moved to another gateway. */
    private static final Duration LIFE = Duration.ofMinutes(5);

    private final Cache<String, Optional<Decision>> open =
            Caffeine.newBuilder().expireAfterWrite(LIFE).executor(Runnable::run).build();

    public enum Decision {
        /** Send the rows as if for the first time. They may be stored twice. */
        RESEND,
        /** Go on without the rows. They may be lost. */
        SKIP
    }

    /** Records a decision. Returns false if no partition of this gateway waits for it. */
    public boolean decide(String id, Decision decision) {
        return open.asMap().replace(id, Optional.of(decision)) != null;
    }

    public static String idOf(Hash128 rows) {
        return HexFormat.of().toHexDigits(rows.low());
    }

    /** Opens the question, and returns the reason for the pause with how to answer it. */
    public ShardgateException ask(String id, ShardgateException reason) {
        open.asMap().merge(id, Optional.empty(), (earlier, none) -> earlier);
        return reason.withMessage(
                reason.message() + ". To decide, POST /api/v1/kafka/paused/" + id + "/resend or /skip");
    }

    /** Returns the decision once, so that it cannot apply to a later doubt about the same rows. */
    public Optional<Decision> take(String id) {
        Optional<Decision> decision = open.asMap().getOrDefault(id, Optional.empty());
        decision.ifPresent(taken -> open.invalidate(id));
        return decision;
    }

    /** Closes the question, because the rows have been stored after all. */
    public void withdraw(String id) {
        open.invalidate(id);
    }
}
