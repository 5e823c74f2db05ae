package io.shardgate.node.replication;

import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.DedupWindowBounds;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.TableStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches the block IDs that this replica lacks, because it is new or has skipped entries by loading a snapshot. */
final class BlockIdFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(BlockIdFetcher.class);
    private static final Duration RETRY = Duration.ofMillis(500);

    private final TableStore store;
    private final ShardPeers peers;
    private final ReplicationClient replicationClient;
    private volatile String problem = "";

    BlockIdFetcher(TableStore store, ShardPeers peers, ReplicationClient replicationClient) {
        this.store = store;
        this.peers = peers;
        this.replicationClient = replicationClient;
    }

    /** Returns the reason, if this replica cannot deduplicate yet. */
    Optional<String> problem() {
        return Optional.of(problem).filter(text -> !text.isEmpty());
    }

    /** Fetches a page for each window that lacks IDs. */
    Duration step() {
        BlockIdIndex ids = store.stateMachine().blockIdIndex();
        String reason = "";
        boolean hasFetched = false;
        for (Map.Entry<DedupWindowKey, DedupWindowBounds> each :
                store.stateMachine().read(StoreState::windows).entrySet()) {
            DedupWindowBounds window = each.getValue();
            BlockIdPage.Request wanted = new BlockIdPage.Request(
                    each.getKey(), ids.firstMissing(each.getKey(), window.first()), window.next());
            if (wanted.from() < wanted.to()) {
                Optional<String> obstacle = fetch(wanted);
                hasFetched |= obstacle.isEmpty();
                reason = obstacle.orElse(reason.isEmpty() ? "It is fetching them" : reason);
            }
        }
        problem = reason.isEmpty() ? "" : "This replica lacks block IDs, so its peers take the inserts. " + reason;
        return reason.isEmpty() ? BackgroundJob.UNTIL_WOKEN : hasFetched ? Duration.ZERO : RETRY;
    }

    /** Fetches one page from the first peer that has its first ID. Returns the reason if no peer supplied it. */
    private Optional<String> fetch(BlockIdPage.Request wanted) {
        String reason = "No peer has them; SYSTEM RESTORE REPLICA gives them up";
        for (Replica peer : peers.all()) {
            try {
                List<BlockIdChunk> page = replicationClient.ids(peer, wanted);
                if (!page.isEmpty() && page.get(0).first() <= wanted.from()) {
                    page.forEach(chunk -> store.stateMachine().blockIdIndex().backfill(wanted.window(), chunk));
                    return Optional.empty();
                }
            } catch (ShardgateException failure) {
                LOG.debug("Fetching block IDs from {} failed", peer, failure);
                reason = failure.message();
            }
        }
        return Optional.of(reason);
    }
}
