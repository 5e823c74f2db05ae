package io.shardgate.node.window;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.RecordedId;
import io.shardgate.node.state.Change;
import io.shardgate.rows.Hash128;
import io.shardgate.schema.WindowLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A window with the IDs that a commit is about to add, so that pieces fare in one commit as they would in several. */
final class WindowDraft {
    private final WindowView committed;
    private final long now;
    private final List<BlockId> added = new ArrayList<>();
    private final Map<Hash128, Integer> places = new HashMap<>();

    WindowDraft(WindowView committed, long now) {
        this.committed = committed;
        this.now = now;
    }

    boolean isOff() {
        return committed.limits().isOff();
    }

    Optional<RecordedId> find(Hash128 hash) {
        if (isOff()) {
            return Optional.empty();
        }
        Integer place = places.get(hash);
        if (place == null) {
            return committed.find(hash, added.size());
        }
        WindowLimits limits = committed.limits();
        return limits.isCountSet() && added.size() - place > limits.blocks()
                ? Optional.empty()
                : Optional.of(new RecordedId(place, now, added.get(place)));
    }

    /** Adds an ID, and returns what takes it back. */
    Runnable add(BlockId id) {
        Integer earlier = places.put(id.hash(), added.size());
        added.add(id);
        return () -> {
            added.remove(added.size() - 1);
            places.compute(id.hash(), (hash, place) -> earlier);
        };
    }

    List<Change> changes() {
        return added.isEmpty() ? List.of() : committed.record(added);
    }
}
