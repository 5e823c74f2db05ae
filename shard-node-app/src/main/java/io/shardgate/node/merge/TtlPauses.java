package io.shardgate.node.merge;

import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;

/** Finds the tables whose TTL this node does not apply now, for its health and its metrics. */
public final class TtlPauses {
    private final NodeStores stores;
    private final List<MergeScheduler> schedulers;

    public record Pause(TableName table, String reason) {
        public String describe() {
            return "The TTL of " + table + " is not applied: " + reason;
        }
    }

    public TtlPauses(NodeStores stores, List<MergeScheduler> schedulers) {
        this.stores = stores;
        this.schedulers = schedulers;
    }

    public List<Pause> current() {
        List<Pause> pauses = new ArrayList<>();
        for (MergeScheduler merges : schedulers) {
            TableStore store = merges.store();
            Schema schema = store.cluster().schema();
            for (LocalTable table : schema.all(LocalTable.class)) {
                if (stores.of(table, schema).equals(store)) {
                    merges.whyTtlIsPaused(table).ifPresent(reason -> pauses.add(new Pause(table.name(), reason)));
                }
            }
        }
        return pauses;
    }
}
