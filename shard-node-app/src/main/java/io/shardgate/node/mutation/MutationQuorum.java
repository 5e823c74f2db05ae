package io.shardgate.node.mutation;

import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.TableStore;
import java.io.IOException;
import java.util.List;
import java.util.UUID;

/**
 * Keeps a mutation from leaving rows on fewer replicas than their inserts asked for. A replica that misses a merge can
 * fall back on the merge's inputs. After a mutation it cannot, because they may hold deleted rows.
 */
final class MutationQuorum {
    private final TableStore store;
    private final UUID table;

    MutationQuorum(TableStore store, UUID table) {
        this.store = store;
        this.table = table;
    }

    void checkIsAlive() {
        check(store.peers().liveCount(), "can be reached");
    }

    /** Syncs a rewritten part, and waits for every live peer to take it. The part is discarded if that fails. */
    void makeDurable(Part output) throws IOException {
        try {
            check(store.syncAndReplicate(List.of(output), store.peers().liveCount()), "took a rewritten part");
        } catch (IOException | RuntimeException failure) {
            store.files().discard(output);
            throw failure;
        }
    }

    /** The parts that a mutation leaves unchanged lose their fallback parts too. */
    void checkIsHeld(List<Part> unchanged) {
        if (requiredPeers() > 0 && !unchanged.isEmpty()) {
            check(store.peers().countHolders(unchanged), "can show all its parts");
        }
    }

    private void check(int peers, String what) {
        int required = requiredPeers();
        if (peers < required) {
            throw ErrorCode.TOO_FEW_LIVE_REPLICAS.exception(
                    "The table has rows that were inserted with insert_quorum = "
                            + (required + 1) + ", and only " + (peers + 1) + " of the shard's replicas " + what
                            + ". If a replica is gone for good, run SYSTEM DROP REPLICA");
        }
    }

    private int requiredPeers() {
        int quorum = store.stateMachine()
                .read(state -> state.table(table).mutations().quorum());
        return quorum == 1 ? 0 : Math.min(quorum - 1, store.peers().count());
    }
}
