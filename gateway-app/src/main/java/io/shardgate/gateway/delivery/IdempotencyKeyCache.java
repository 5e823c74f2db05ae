package io.shardgate.gateway.delivery;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.Insert;
import io.shardgate.insert.InsertOutcomeCollector;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.LocalTable;
import io.shardgate.store.KeyValueStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers the idempotency keys that this gateway has accepted, so that it can refuse a key's reuse for other rows
 * before it acknowledges them. The shards check the keys too, so a key that is missing here only delays the refusal.
 */
public final class IdempotencyKeyCache implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(IdempotencyKeyCache.class);
    private static final Duration SWEEP_PERIOD = Duration.ofMinutes(1);

    private final BlockIdIndex ids;
    private final ClusterView cluster;
    private final Clock clock;
    private final BackgroundJob sweeping;
    private final Map<ScopedKey, InFlight> inFlight = new HashMap<>();
    private boolean isSweeping;

    private record ScopedKey(DedupWindowKey window, Hash128 key) {}

    private record InFlight(long digest, int requests) {}

    public IdempotencyKeyCache(KeyValueStore store, ClusterView cluster, Clock clock, Scheduler scheduler) {
        ids = new BlockIdIndex(store, 'K');
        this.cluster = cluster;
        this.clock = clock;
        sweeping = new BackgroundJob("Forgetting idempotency keys", scheduler, this::sweep);
    }

    /** Runs the delivery of a parsed insert, unless its key has already been used for other rows. */
    Receipt deliverIfKeyMatches(Insert insert, PieceSpool spool, Supplier<Receipt> delivery) {
        BlockIdentity.IdempotencyKey key = insert.idempotencyKey().orElse(null);
        if (key == null || spool.entries().isEmpty()) {
            return delivery.get();
        }
        ScopedKey name = new ScopedKey(new DedupWindowKey(insert.localTable().id(), DedupWindowKind.KEYS), key.hash());
        boolean isToBeKept = !begin(name, key.digest(), insert.localTable().limitsOf(DedupWindowKind.KEYS));
        try {
            return delivery.get();
        } catch (ShardgateException failure) {
            isToBeKept &=
                    InsertOutcomeCollector.mayHaveStored(failure) && !BlockIdentity.IdempotencyKey.isReuse(failure);
            throw failure;
        } finally {
            end(name, key.digest(), isToBeKept);
        }
    }

    @Override
    public void close() {
        sweeping.close();
    }

    /** Registers a request under its key, and returns whether the key is already stored. Throws if it is reused. */
    private synchronized boolean begin(ScopedKey name, long digest, DedupWindowLimits limits) {
        Optional<Long> kept = keptDigest(name, limits);
        InFlight other = inFlight.get(name);
        if (kept.orElse(digest) != digest || (other != null && other.digest() != digest)) {
            throw BlockIdentity.IdempotencyKey.reused();
        }
        inFlight.put(name, new InFlight(digest, other == null ? 1 : other.requests() + 1));
        return kept.isPresent();
    }

    private synchronized void end(ScopedKey name, long digest, boolean isToBeKept) {
        inFlight.computeIfPresent(
                name, (same, current) -> current.requests() == 1 ? null : new InFlight(digest, current.requests() - 1));
        if (!isToBeKept) {
            return;
        }
        try {
            List<BlockId> id = List.of(new BlockId("", name.key(), digest));
            ids.append(name.window(), BlockIdChunk.split(ids.firstMissing(name.window(), 0), now(), id));
        } catch (ShardgateException unwritten) {
            LOG.warn("An idempotency key is left to the shards. {}", unwritten.message());
        }
        // Sweeping starts with the first key, so that a gateway which never sees one need not open the index.
        if (!isSweeping) {
            isSweeping = true;
            sweeping.wake();
        }
    }

    private Optional<Long> keptDigest(ScopedKey name, DedupWindowLimits limits) {
        try {
            return ids.find(name.window(), name.key(), 0)
                    .filter(kept -> kept.time() >= limits.oldestTime(now()))
                    .map(kept -> kept.id().digest());
        } catch (ShardgateException unreadable) {
            LOG.warn("An idempotency key is left to the shards. {}", unreadable.message());
            return Optional.empty();
        }
    }

    /**
     * Deletes old keys. It keeps as many as the table's window holds and all of the last hour, but none for longer than
     * a default window lasts.
     */
    private Duration sweep() {
        boolean hasMore = false;
        for (DedupWindowKey window : ids.windows()) {
            LocalTable table = cluster.schema().findLocal(window.table()).orElse(null);
            if (table == null) {
                ids.drop(window);
                continue;
            }
            long next = ids.firstMissing(window, 0);
            DedupWindowLimits limits = table.limitsOf(window.kind());
            long lastHour = now() - TimeUnit.MICROSECONDS.convert(DedupWindowLimits.RETRY_TIME);
            long first = Math.max(
                    ids.firstSince(window, 0, Math.max(0, next - limits.blocks()), lastHour),
                    ids.firstSince(
                            window,
                            0,
                            next,
                            DedupWindowLimits.DEFAULT.tighter(limits).oldestTime(now())));
            hasMore |= ids.sweep(window, first, next - first);
        }
        return hasMore ? Duration.ZERO : SWEEP_PERIOD;
    }

    private long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
    }
}
