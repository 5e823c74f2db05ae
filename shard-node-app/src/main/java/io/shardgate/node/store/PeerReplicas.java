package io.shardgate.node.store;

import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.DedupWindowBounds;
import io.shardgate.node.state.Part;
import io.shardgate.settings.InsertQuorum;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;

/** The other replicas that share a store's commit log. */
public interface PeerReplicas {
    /** The peers of the store of non-replicated tables, which has none. */
    PeerReplicas NONE = new PeerReplicas() {
        @Override
        public Optional<ShardgateException> outage() {
            return Optional.empty();
        }

        @Override
        public boolean isLeader() {
            return true;
        }

        @Override
        public int copiesFor(InsertQuorum quorum) {
            return 1;
        }

        @Override
        public int count() {
            return 0;
        }

        @Override
        public int countHolders(List<Part> parts) {
            return 0;
        }

        @Override
        public int liveCount() {
            return 0;
        }

        @Override
        public IntSupplier startCopying(List<Part> parts, int wanted) {
            return () -> 0;
        }

        @Override
        public List<PartInventory> inventories(String exceptReplica) {
            return List.of();
        }

        @Override
        public void fetchIds(DedupWindowKey key, DedupWindowBounds window, BlockIdIndex into, String exceptReplica) {}
    };

    /** Returns the reason, if the shared log cannot be used now. */
    Optional<ShardgateException> outage();

    /** Whether this replica is the one that merges parts and trims the log. Two leaders at once do no harm. */
    boolean isLeader();

    /** Returns how many copies of a part the quorum requires, including this replica's. */
    int copiesFor(InsertQuorum quorum);

    /** Returns how many peers are registered, alive or not. */
    int count();

    int liveCount();

    /** Asks the live peers, and returns how many of them hold all of these active or detached parts. */
    int countHolders(List<Part> parts);

    /**
     * Starts pushing new parts to the live peers. The returned supplier waits for the pushes, and gives the number of
     * peers that hold all the parts.
     *
     * @param wanted how many peers the quorum needs; any other slow peer is left to fetch the parts later
     */
    IntSupplier startCopying(List<Part> parts, int wanted);

    /** Returns the active and fallback parts that each peer holds. Throws unless all the peers answer. */
    List<PartInventory> inventories(String exceptReplica);

    /** Fetches the window's block IDs that this replica lacks and some peer has. Throws unless all the peers answer. */
    void fetchIds(DedupWindowKey key, DedupWindowBounds window, BlockIdIndex into, String exceptReplica);
}
