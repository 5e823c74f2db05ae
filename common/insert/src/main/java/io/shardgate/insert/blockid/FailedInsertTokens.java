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
 * The tokens of blocks whose insert failed after some rows may have been stored. A block with defaults from the clock or
 * chance gets a new token each time, unless an equal block is here: it is then taken for that one's retry.
 */
public final class FailedInsertTokens {
    private final Clock clock;

    /** Some 20 MiB of heap. */
    private final Tokens drawn = new Tokens(100_000);

    /** These matter only if ADD COLUMN brings such a default before the retry, so they must not crowd the others out. */
    private final Tokens derived = new Tokens(20_000);

    private record Kept(Hash128 token, Instant until) {}

    public FailedInsertTokens(Clock clock) {
        this.clock = clock;
    }

    /** @param isDrawn false if the token follows from the rows */
    void put(Hash128 rows, Hash128 token, boolean isDrawn) {
        (isDrawn ? drawn : derived).put(rows, token);
    }

    /** Each failure stands for one retry, so its token is handed out once. */
    Optional<Hash128> take(Hash128 rows, boolean mayBeDrawn) {
        return (mayBeDrawn ? drawn.take(rows) : Optional.<Hash128>empty()).or(() -> derived.take(rows));
    }

    private final class Tokens {
        private final int capacity;

        /** The rows that failed longest ago come first. */
        private final Map<Hash128, Deque<Kept>> byRows = new LinkedHashMap<>();

        private int size;

        Tokens(int capacity) {
            this.capacity = capacity;
        }

        synchronized void put(Hash128 rows, Hash128 token) {
            Deque<Kept> equal = requireNonNullElse(byRows.remove(rows), new ArrayDeque<>(1));
            equal.add(new Kept(token, clock.instant().plus(DedupWindowLimits.RETRY_TIME)));
            byRows.put(rows, equal);
            size++;
            if (size > capacity) {
                removeOldest(byRows.keySet().iterator().next());
            }
        }

        synchronized Optional<Hash128> take(Hash128 rows) {
            while (byRows.containsKey(rows)) {
                Kept oldest = removeOldest(rows);
                if (oldest.until().isAfter(clock.instant())) {
                    return Optional.of(oldest.token());
                }
            }
            return Optional.empty();
        }

        private Kept removeOldest(Hash128 rows) {
            Deque<Kept> equal = requireNonNull(byRows.get(rows));
            if (equal.size() == 1) {
                byRows.remove(rows);
            }
            size--;
            return equal.remove();
        }
    }
}
