package io.shardgate.node.replication;

import io.shardgate.cluster.Replica;
import io.shardgate.dedup.IdChunk;
import io.shardgate.dedup.IdIndex;
import io.shardgate.dedup.WindowKey;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.State;
import io.shardgate.node.state.Window;
import io.shardgate.node.store.Store;
import io.shardgate.work.Job;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches the block IDs that this replica lacks, because it is new or has skipped entries by loading a snapshot. */
final class IdFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(IdFetcher.class);
    private static final Duration RETRY = Duration.ofMillis(500);

    private final Store store;
    private final ShardPeers peers;
    private final PeerLink link;
    private volatile String trouble = "";

    IdFetcher(Store store, ShardPeers peers, PeerLink link) {
        this.store = store;
        this.peers = peers;
        this.link = link;
    }

    /** Why this replica cannot deduplicate yet, if it cannot. */
    Optional<String> trouble() {
        return Optional.of(trouble).filter(text -> !text.isEmpty());
    }

    /** Fetches a page for each window that lacks IDs. */
    Duration step() {
        IdIndex ids = store.ledger().ids();
        String reason = "";
        boolean hasFetched = false;
        for (Map.Entry<WindowKey, Window> each :
                store.ledger().read(State::windows).entrySet()) {
            Window window = each.getValue();
            IdPage.Request wanted =
                    new IdPage.Request(each.getKey(), ids.firstMissing(each.getKey(), window.first()), window.next());
            if (wanted.from() < wanted.to()) {
                Optional<String> obstacle = fetch(wanted);
                hasFetched |= obstacle.isEmpty();
                reason = obstacle.orElse(reason.isEmpty() ? "It is fetching them" : reason);
            }
        }
        trouble = reason.isEmpty() ? "" : "This replica lacks block IDs, so its peers take the inserts. " + reason;
        return reason.isEmpty() ? Job.UNTIL_WOKEN : hasFetched ? Duration.ZERO : RETRY;
    }

    /** Returns why the first of the IDs could not be had, if so. */
    private Optional<String> fetch(IdPage.Request wanted) {
        String reason = "No peer has them; SYSTEM RESTORE REPLICA gives them up";
        for (Replica peer : peers.all()) {
            try {
                List<IdChunk> page = link.ids(peer, wanted);
                if (!page.isEmpty() && page.get(0).first() <= wanted.from()) {
                    page.forEach(chunk -> store.ledger().ids().backfill(wanted.window(), chunk));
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
