package io.shardgate.insert;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.shardgate.rows.Hash128;
import io.shardgate.schema.WindowLimits;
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
final class UnsettledBlocks {
    /** Some 20 MiB of heap. */
    private static final int MAX_KEPT = 100_000;

    private final Clock clock;

    /** By the token that the rows alone give, and the longest unused first. */
    private final Map<Hash128, Deque<Kept>> byRows = new LinkedHashMap<>();

    private int size;

    private record Kept(Hash128 token, Instant until) {}

    UnsettledBlocks(Clock clock) {
        this.clock = clock;
    }

    synchronized void put(Hash128 rows, Hash128 token) {
        Deque<Kept> equal = requireNonNullElse(byRows.remove(rows), new ArrayDeque<>(1));
        equal.add(new Kept(token, clock.instant().plus(WindowLimits.RETRY_TIME)));
        byRows.put(rows, equal);
        size++;
        if (size > MAX_KEPT) {
            removeOldest(byRows.keySet().iterator().next());
        }
    }

    /** Each failure stands for one retry, so the token is handed out once. */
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
