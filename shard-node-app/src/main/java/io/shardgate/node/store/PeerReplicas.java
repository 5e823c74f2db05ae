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

/** The other replicas that share a store. */
public interface PeerReplicas {
    /** For the store of the tables that are not Replicated. */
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
        public int liveCount() {
            return 0;
        }

        @Override
        public IntSupplier startCopying(List<Part> parts, int wanted) {
            return () -> 0;
        }

        @Override
        public List<Part> inventories(String exceptReplica) {
            return List.of();
        }

        @Override
        public void fetchIds(DedupWindowKey key, DedupWindowBounds window, BlockIdIndex into, String exceptReplica) {}
    };

    /** Why the shared log cannot be used now, if it cannot. */
    Optional<ShardgateException> outage();

    /** Whether this replica is the one that merges and trims. Nothing breaks if two think so. */
    boolean isLeader();

    /** The copies that a quorum asks for, this replica's included. */
    int copiesFor(InsertQuorum quorum);

    int liveCount();

    /**
     * Starts to copy new parts to the live peers. What it returns waits, and says how many hold them all.
     *
     * @param wanted how many are worth a long wait; any other that is slow is left to fetch them
     */
    IntSupplier startCopying(List<Part> parts, int wanted);

    /** Every part that some peer holds, active or standing in for one. Throws unless all the peers answer. */
    List<Part> inventories(String exceptReplica);

    /** Fetches all that the peers have of a window's IDs and this replica lacks. Throws unless all the peers answer. */
    void fetchIds(DedupWindowKey key, DedupWindowBounds window, BlockIdIndex into, String exceptReplica);
}
