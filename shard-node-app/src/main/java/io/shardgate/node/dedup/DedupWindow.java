package io.shardgate.node.dedup;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.LocalTable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A read-only view of one dedup window at one position of the log, under its table's limits. */
public interface DedupWindow {
    static DedupWindow of(
            LocalTable table, DedupWindowKind kind, StoreState state, BlockIdIndex ids, long schemaVersion, long now) {
        return state.isFormat2()
                ? new IndexedDedupWindow(table, kind, state, ids, schemaVersion, now)
                : new Format1DedupWindow(table, kind, state, now);
    }

    DedupWindowLimits limits();

    /** Returns the ID with this hash, if the window would still hold it after {@code added} more IDs. */
    Optional<RecordedBlockId> find(Hash128 hash, int added);

    /** Returns the changes that record IDs which {@link #find} has not found. */
    List<StateChange> record(List<BlockId> ids);

    /** Returns the changes that clear the IDs which match the counter's filter. */
    List<StateChange> clear(ClearedIdCounter counter);

    long size();

    /** Returns how late a retry may come and still be caught. */
    Duration horizon();
}
