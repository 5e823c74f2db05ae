package io.shardgate.gateway.clickhouse.dedup.claims;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import io.shardgate.store.KeyValueStore;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * Decides which batch owns each of a table's block IDs, for all shards. It follows the table's log into the index, and
 * appends only at the position that the index has reached. So:
 *
 * <ul>
 *   <li>A claim is granted only by a gateway that knows every earlier claim, however long that gateway was paused.
 *   <li>An append whose answer was lost is settled by the next one, which either reads it or takes its position.
 *   <li>Only the owner changes a claim's status. A claim never times out, because its owner may still send the batch.
 * </ul>
 */
public final class TableClaims {
    private final ClaimIndex index;
    private final ClaimLog log;
    private final Clock clock;
    private final LogPolling polling = new LogPolling();

    /** One claim of an ID. */
    public record Holder(IdClaim claim, ClaimedId id, ClaimStatus status, Instant time) {}

    /** The claims as they stood when it was made. It is for one thread, and keeps the claims that it has read. */
    public final class View {
        private final ClaimIndex.Progress progress = index.progress();
        private final Map<Long, Optional<Function<Hash128, Holder>>> claims = new HashMap<>();

        /** The number of the first claim that this view lacks. */
        public long end() {
            return progress.end();
        }

        /** The time up to which other gateways made claims that this one could not read. */
        public Instant missedUntil() {
            return progress.missedUntil();
        }

        /** The claims of an ID that are not released, oldest first. */
        public List<Holder> holdersOf(Hash128 hash) {
            List<Long> numbers = index.claimsOf(hash);
            if (numbers.isEmpty()) {
                return List.of();
            }
            return numbers.stream()
                    .filter(number -> number < end())
                    .flatMap(number -> claims.computeIfAbsent(number, this::load).stream())
                    .map(holders -> holders.apply(hash))
                    .toList();
        }

        private Optional<Function<Hash128, Holder>> load(long number) {
            return index.entry(number)
                    .flatMap(entry -> index.status(entry.claimId())
                            .filter(not(ClaimStatus.RELEASED::equals))
                            .map(status -> {
                                IdClaim claim = requireNonNull(entry.claim());
                                Map<Hash128, ClaimedId> ids = claim.byHash();
                                return hash -> new Holder(claim, requireNonNull(ids.get(hash)), status, entry.time());
                            }));
        }
    }

    TableClaims(TableName table, KeyValueStore store, ClaimLog log, Clock clock) {
        index = new ClaimIndex(store, table);
        this.log = log;
        this.clock = clock;
    }

    /** Catches up with the log, and returns what it says. */
    public synchronized View view() {
        catchUp();
        return new View();
    }

    /**
     * Makes the claim durable, unless a claim that its pieces were not checked against competes with it. It may be
     * called again for the same claim, and then gives the same answer until the claim is released.
     *
     * @param checkedBelow the {@link View#end()} of the view in which the pieces were checked
     */
    public boolean claim(IdClaim claim, long checkedBelow) {
        synchronized (this) {
            long unchecked = checkedBelow;
            do {
                catchUp();
                Optional<ClaimStatus> known = index.status(claim.id());
                if (known.isPresent()) {
                    if (known.get().state() == ClaimStatus.State.RELEASED) {
                        return false;
                    }
                    break;
                }
                if (hasCompetitor(claim, unchecked)) {
                    return false;
                }
                unchecked = index.progress().end();
            } while (!append(new ClaimLogEntry(clock.instant(), claim.id(), ClaimStatus.PENDING, claim)));
        }
        if (!log.isDurable()) {
            index.sync();
        }
        return true;
    }

    /**
     * Makes a claim's new status durable, unless it has a final one. The entry is appended even for a claim that is not
     * in the log, so that an append of that claim which is still on its way must fail.
     */
    public void settle(UUID claim, ClaimStatus status) {
        synchronized (this) {
            do {
                catchUp();
            } while (index.status(claim)
                            .filter(known -> known.isFinal() || known.equals(status))
                            .isEmpty()
                    && !append(new ClaimLogEntry(clock.instant(), claim, status, null)));
        }
        // A log may be lost as a whole, and the index must then still have the claims that are settled.
        index.sync();
    }

    /** Catches up, so that no entry is trimmed unread while this gateway sends nothing, and trims the log. */
    public synchronized void followAndTrim() {
        if (polling.tryPoll(index.progress().position())) {
            catchUp();
            log.trim(index.gateway(), index.progress().position(), clock.instant());
        }
    }

    /**
     * Forgets the oldest claim if it has expired, or if no retry can need it and enough IDs stay. Returns whether it did.
     */
    public synchronized boolean forgetOldest(Instant expiredBefore, Instant neededFrom, long minIds) {
        ClaimIndex.Progress progress = index.progress();
        ClaimLogEntry oldest = index.entry(progress.first()).orElse(null);
        if (oldest == null) {
            return false;
        }
        IdClaim claim = requireNonNull(oldest.claim());
        boolean isSpare = oldest.time().isBefore(neededFrom)
                && progress.ids() - claim.ids().size() >= minIds;
        if (!isSpare && !oldest.time().isBefore(expiredBefore)) {
            return false;
        }
        index.removeOldest(claim);
        return true;
    }

    public Instant missedUntil() {
        return index.progress().missedUntil();
    }

    private boolean hasCompetitor(IdClaim claim, long from) {
        ClaimIndex.Progress progress = index.progress();
        return LongStream.range(Math.max(from, progress.first()), progress.end())
                .mapToObj(index::entry)
                .flatMap(Optional::stream)
                .map(entry -> requireNonNull(entry.claim()))
                .anyMatch(claim::competesWith);
    }

    private boolean append(ClaimLogEntry entry) {
        ClaimLog.Position position = index.progress().position();
        byte[] bytes = entry.toBytes();
        boolean isAppended = log.append(position, bytes);
        if (isAppended) {
            index.apply(position, entry, bytes);
        }
        return isAppended;
    }

    private void catchUp() {
        log.read(index.progress().position(), new ClaimLog.Reader() {
            @Override
            public void onEntry(ClaimLog.Position position, byte[] entry) {
                index.apply(position, ClaimLogEntry.of(entry), entry);
            }

            @Override
            public void onJump(ClaimLog.Position position, Instant missedUntil) {
                index.jump(position, missedUntil);
            }
        });
    }
}
