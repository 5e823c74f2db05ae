package io.shardgate.node.store;

import io.shardgate.cluster.ClusterView;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.state.StoreState;
import io.shardgate.store.Catalog;
import io.shardgate.store.KeyValueCatalog;
import io.shardgate.store.KeyValueStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;

/**
 * The log of the tables that are not Replicated. Nothing else says which of their files hold rows, and H2 answers a
 * damaged file by going back to an earlier state without a word. So the node keeps a copy beside its block IDs.
 *
 * <p>An entry is copied only after H2 has synced it. A copy that is ahead therefore proves that H2 went back, and holds
 * what it lost. A copy that is behind or gone is filled from H2, like a replica's copy of its shard's log.
 */
public final class NonReplicatedLog {
    private static final String NAME = "local";

    /**
     * These tables take inserts before the clock has been checked. It may then move the log's time on only by this much,
     * which is well below the life of a mark.
     */
    private static final Duration MAX_UNCHECKED_ADVANCE = Duration.ofDays(30);

    private final Catalog catalog;
    private final KeyValueStore blockIds;
    private final CommitLog log;
    private volatile Instant latestUnchecked = Instant.MAX;

    public NonReplicatedLog(Catalog catalog, KeyValueStore blockIds) {
        this.catalog = catalog;
        this.blockIds = blockIds;
        log = new CatalogLog(catalog, NAME, CatalogLog.Durability.SYNCED);
    }

    /** Throws, before anything is read or deleted, if the files show that both the log and its copy went back. */
    public ReplicatedStateMachine open(PartStorage files, ClusterView cluster, Clock clock) {
        CommitLog copy = new CatalogLog(new KeyValueCatalog(blockIds), NAME, CatalogLog.Durability.UNSYNCED);
        InstantSource time = () ->
                cluster.hasJoined() ? clock.instant() : Collections.min(List.of(clock.instant(), latestUnchecked));
        ReplicatedStateMachine stateMachine =
                new ReplicatedStateMachine(log, copy, new BlockIdIndex(blockIds, 'L'), files.localParts(), time);
        long copied = stateMachine.read(StoreState::position);
        boolean hasGoneBack = endsBefore(copied);
        if (!hasGoneBack) {
            stateMachine.catchUp();
        }
        List<PartName> unlisted = stateMachine.read(files.localParts()::newerThan);
        if (!unlisted.isEmpty()) {
            throw ErrorCode.CORRUPTED_DATA.exception(
                    "The catalog has lost its latest commits, and block-ids/ has no copy of them. "
                            + unlisted.size() + " parts are from those commits, such as "
                            + files.folder().pathOf(unlisted.get(0))
                            + ". Nothing was deleted. The runbook's entry ShardgateCatalogDamaged says how to get their rows back");
        }
        if (hasGoneBack) {
            catalog.reportDamage("Its log ends before position " + copied + ", which the log's copy has reached");
            log.compact(stateMachine.snapshot());
        }
        if (stateMachine.read(StoreState::position) > 0) {
            latestUnchecked = Instant.EPOCH
                    .plus(stateMachine.read(StoreState::time), ChronoUnit.MICROS)
                    .plus(MAX_UNCHECKED_ADVANCE);
        }
        return stateMachine;
    }

    public void compact(CommitLog.Snapshot snapshot) {
        log.compact(snapshot);
    }

    private boolean endsBefore(long position) {
        try {
            return log.read(position) == CommitLog.Absent.GONE
                    && log.snapshotAfter(position).isEmpty();
        } catch (ShardgateException unreadable) {
            if (unreadable.code() != ErrorCode.CORRUPTED_DATA || position == 0) {
                throw unreadable;
            }
            return true;
        }
    }
}
