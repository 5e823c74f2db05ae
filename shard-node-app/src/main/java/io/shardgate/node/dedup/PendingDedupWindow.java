package io.shardgate.node.dedup;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.node.state.StateChange;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A dedup window together with the IDs that the current commit adds to it. Pieces in one commit are thus deduplicated
 * exactly as they would be in separate commits.
 */
final class PendingDedupWindow {
    private final DedupWindow committed;
    private final long now;
    private final List<BlockId> added = new ArrayList<>();
    private final Map<Hash128, Integer> positions = new HashMap<>();

    PendingDedupWindow(DedupWindow committed, long now) {
        this.committed = committed;
        this.now = now;
    }

    boolean isOff() {
        return committed.limits().isOff();
    }

    Optional<RecordedBlockId> find(Hash128 hash) {
        if (isOff()) {
            return Optional.empty();
        }
        Integer position = positions.get(hash);
        if (position == null) {
            return committed.find(hash, added.size());
        }
        DedupWindowLimits limits = committed.limits();
        return limits.isCountSet() && added.size() - position > limits.blocks()
                ? Optional.empty()
                : Optional.of(new RecordedBlockId(position, now, added.get(position)));
    }

    /** Adds an ID, and returns the action that undoes this. */
    Runnable add(BlockId id) {
        Integer earlier = positions.put(id.hash(), added.size());
        added.add(id);
        return () -> {
            added.remove(added.size() - 1);
            positions.compute(id.hash(), (hash, position) -> earlier);
        };
    }

    List<StateChange> changes() {
        return added.isEmpty() ? List.of() : committed.record(added);
    }
}
