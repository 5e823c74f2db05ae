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
 * The commit log of the tables that are not Replicated, which is kept in the node's H2 catalog. Only this log says
 * which of their files hold rows, and H2 silently goes back to an earlier state when its file is damaged. So the node
 * keeps a copy of the log in the store of its block IDs.
 *
 * <p>An entry is copied only after H2 has synced it. A copy that is ahead therefore proves that H2 went back, and holds
 * the entries that H2 lost. A copy that is behind or gone is filled from H2, like a replica's copy of its shard's log.
 */
public final class NonReplicatedLogRecovery {
    private static final String NAME = "local";

    /**
     * Non-replicated tables take inserts before the node's clock has been checked. Until then, a wrong clock can
     * advance the log's time by at most this much, which is well below the time after which an idle source is
     * forgotten.
     */
    private static final Duration MAX_UNCHECKED_ADVANCE = Duration.ofDays(30);

    private final Catalog catalog;
    private final KeyValueStore blockIds;
    private final CommitLog log;
    private volatile Instant latestUnchecked = Instant.MAX;

    public NonReplicatedLogRecovery(Catalog catalog, KeyValueStore blockIds) {
        this.catalog = catalog;
        this.blockIds = blockIds;
        log = new CatalogLog(catalog, NAME, CatalogLog.Durability.SYNCED);
    }

    /**
     * Opens the state machine. If the part files show that both the log and its copy have lost entries, this throws
     * before any part is read or deleted.
     */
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
