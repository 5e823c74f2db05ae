package io.shardgate.node.window;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.IdIndex;
import io.shardgate.dedup.RecordedId;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.State;
import io.shardgate.rows.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.WindowKind;
import io.shardgate.schema.WindowLimits;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One dedup window at one position of the log, under its table's limits. */
public interface WindowView {
    static WindowView of(LocalTable table, WindowKind kind, State state, IdIndex ids, long schemaVersion, long now) {
        return state.isUpgraded()
                ? new IndexedWindow(table, kind, state, ids, schemaVersion, now)
                : new Format1Window(table, kind, state, now);
    }

    WindowLimits limits();

    /** The ID with this hash, if the window still holds it after a number of further IDs. */
    Optional<RecordedId> find(Hash128 hash, int added);

    /** The changes that record IDs which {@link #find} has not found. */
    List<Change> record(List<BlockId> ids);

    /** The changes that clear IDs. */
    List<Change> clear(ClearingCount clearing);

    long size();

    /** How late a retry may come and still be caught. */
    Duration horizon();
}
