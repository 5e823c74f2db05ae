package io.shardgate.node.partition;

import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.state.BlockIdFilter;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Clears the block IDs of rows that leave a table, so that those rows can be inserted again. */
final class BlockIdClearing {
    private final List<Function<StoreState, List<StateChange>>> clears = new ArrayList<>();

    /** Counts the IDs, which is too slow to do under the log's lock. */
    BlockIdClearing(TableStore store, Schema schema, LocalTable table, BlockIdFilter filter) {
        clears.add(store.prepareToClear(table.id(), filter));
        clears.add(state -> state.isFormat2()
                ? List.of(new PartitionChange.NoteClear(table.id(), filter.partition(), state.time()))
                : List.of());
        // A view's source table may keep block IDs on behalf of its targets (see DedupLookup.forViews). Those IDs would
        // drop a retry whose rows are no longer in this target, so they are cleared too.
        ViewGraph views = new ViewGraph(schema);
        for (LocalTable source : schema.all(LocalTable.class)) {
            if (views.reachedFrom(source.name()).contains(table.name())
                    && !views.viewsOn(source.name()).isEmpty()
                    && !(source.equals(table) && filter.partition().equals(BlockIdFilter.ALL_PARTITIONS))) {
                clears.add(store.prepareToClear(source.id(), BlockIdFilter.wholePartition(DedupLookup.FOR_VIEWS)));
            }
        }
    }

    List<StateChange> changes(StoreState state) {
        List<DedupWindowKey> trimmed = new ArrayList<>();
        List<StateChange> changes = new ArrayList<>();
        for (Function<StoreState, List<StateChange>> clear : clears) {
            for (StateChange change : clear.apply(state)) {
                if (change instanceof StateChange.TrimWindow trim) {
                    // A second trim of one window would undo the count of the clear before it.
                    if (trimmed.contains(trim.window())) {
                        continue;
                    }
                    trimmed.add(trim.window());
                }
                changes.add(change);
            }
        }
        return changes;
    }
}
