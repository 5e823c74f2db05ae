package io.shardgate.insert.blockid;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowLimits;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Remembers the tokens of blocks whose insert failed after some of its rows may have been stored. A block whose
 * defaults come from the clock or are random normally gets a new token each time. If an equal block is remembered here,
 * the new block is taken for its retry and gets its token.
 */
public final class FailedInsertTokens {
    private final Clock clock;

    /** The random tokens, which take about 20 MiB of heap when full. */
    private final Tokens random = new Tokens(100_000);

    /**
     * The tokens that were derived from the rows. They matter only if ADD COLUMN adds a volatile default before the
     * retry, so they have a separate limit and cannot evict random tokens.
     */
    private final Tokens derived = new Tokens(20_000);

    private record ExpiringToken(Hash128 token, Instant until) {}

    public FailedInsertTokens(Clock clock) {
        this.clock = clock;
    }

    /** Remembers a token. {@code isRandom} is false if the token was derived from the rows. */
    void put(Hash128 rows, Hash128 token, boolean isRandom) {
        (isRandom ? random : derived).put(rows, token);
    }

    /**
     * Removes and returns the token of an equal block that failed. Each failure expects one retry, so a token is used
     * once.
     */
    Optional<Hash128> take(Hash128 rows, boolean mayBeRandom) {
        return (mayBeRandom ? random.take(rows) : Optional.<Hash128>empty()).or(() -> derived.take(rows));
    }

    private final class Tokens {
        private final int capacity;

        /** The rows that failed longest ago come first. */
        private final Map<Hash128, Deque<ExpiringToken>> byRows = new LinkedHashMap<>();

        private int size;

        Tokens(int capacity) {
            this.capacity = capacity;
        }

        synchronized void put(Hash128 rows, Hash128 token) {
            Deque<ExpiringToken> equal = requireNonNullElse(byRows.remove(rows), new ArrayDeque<>(1));
            equal.add(new ExpiringToken(token, clock.instant().plus(DedupWindowLimits.RETRY_TIME)));
            byRows.put(rows, equal);
            size++;
            if (size > capacity) {
                removeOldest(byRows.keySet().iterator().next());
            }
        }

        synchronized Optional<Hash128> take(Hash128 rows) {
            while (byRows.containsKey(rows)) {
                ExpiringToken oldest = removeOldest(rows);
                if (oldest.until().isAfter(clock.instant())) {
                    return Optional.of(oldest.token());
                }
            }
            return Optional.empty();
        }

        private ExpiringToken removeOldest(Hash128 rows) {
            Deque<ExpiringToken> equal = requireNonNull(byRows.get(rows));
            if (equal.size() == 1) {
                byRows.remove(rows);
            }
            size--;
            return equal.remove();
        }
    }
}
